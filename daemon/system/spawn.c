#include "daemon/system/spawn.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t length_of(char *const *list)
{
    size_t length = 0;
    while (list && list[length])
        length++;
    return length;
}

// The caller frees the list, but not its strings.
static char **make_environment(const struct spawn_request *request)
{
    size_t count = length_of(request->variables);
    char **environment = must(calloc(count + length_of(environ) + 1, sizeof *environment));
    for (size_t i = 0; i < count; i++)
        environment[i] = request->variables[i];
    for (char **variable = environ; *variable; variable++)
        if (request->inherits(*variable))
            environment[count++] = *variable;
    return environment;
}

// The daemon's own descriptors close on exec, but not those that it inherited, such as a password file's.
static void close_the_rest(posix_spawn_file_actions_t *actions)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            posix_spawn_file_actions_addclose(actions, descriptor);
    }
    closedir(folder);
}

pid_t spawn(const struct spawn_request *request, struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (request->input < 0)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&actions, request->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    close_the_rest(&actions);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, request->blocked ? request->blocked : &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    // Whoever started the daemon may have left SIGCHLD ignored, and then no child could be waited for.
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = 0;
    char **environment = make_environment(request);
    int result = posix_spawnp(&pid, request->program, &actions, &attributes, request->arguments, environment);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (result == 0)
        return pid;
    fail(error, "cannot start %s: %s", request->arguments[0], strerror(result));
    return 0;
}
