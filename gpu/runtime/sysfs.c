#include "gpu/runtime/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool sysfs_read(const char *pci, const char *name, char *text, size_t size)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s" PCI_DEVICES "/%s/%s", system_root(), pci, name);
    glob_t found;
    int file = glob(pattern, 0, NULL, &found) == 0 ? open(found.gl_pathv[0], O_RDONLY | O_CLOEXEC) : -1;
    int cause = found.gl_pathc ? errno : ENOENT;
    globfree(&found);
    ssize_t length = -1;
    if (file >= 0) {
        length = read(file, text, size - 1);
        cause = errno;
        close(file);
    }
    errno = cause;
    if (length < 0)
        return false;
    text[length - (length && text[length - 1] == '\n')] = '\0';
    return true;
}

double sysfs_number(const char *pci, const char *name)
{
    char text[32], *end;
    if (!sysfs_read(pci, name, text, sizeof text))
        return NAN;
    long long number = strtoll(text, &end, 0);
    if (end != text && !*end)
        return (double)number;
    errno = EBADMSG;
    return NAN;
}
