#include "config/devices.h"

#include <ctype.h>
#include <string.h>

#include "config/values.h"

enum { THREADS_MAX = 1024, GPU_NUMBER_MAX = 255, BUS_MAX = 0xff, SLOT_MAX = 0x1f, FUNCTION_MAX = 7 };

static bool read_count(const char *text, unsigned least, unsigned most, unsigned *count)
{
    uint64_t number;
    const char *end = value_scan_number(text, 10, &number);
    *count = (unsigned)number;
    return end && !*end && number >= least && number <= most;
}

// With a function it is hex, as lspci and nvidia-smi print it: [DOMAIN:]BUS:SLOT.FUNCTION. Without, it is the
// decimal BUS:SLOT of other miners.
static bool read_pci(const char *text, struct device_choice *choice)
{
    uint64_t domain = 0, bus, slot, function = 0;
    int base = strchr(text, '.') ? 16 : 10;
    if (base == 16 && strchr(text, ':') != strrchr(text, ':') &&
        (!(text = value_scan_number(text, base, &domain)) || *text++ != ':'))
        return false;
    if (!(text = value_scan_number(text, base, &bus)) || *text++ != ':' ||
        !(text = value_scan_number(text, base, &slot)))
        return false;
    if (base == 16 && (*text++ != '.' || !(text = value_scan_number(text, base, &function))))
        return false;
    choice->kind = CHOICE_PCI;
    snprintf(choice->id, sizeof choice->id, "%04x:%02x:%02x.%x", (unsigned)domain, (unsigned)bus,
             (unsigned)slot, (unsigned)function);
    return !*text && domain <= UINT32_MAX && bus <= BUS_MAX && slot <= SLOT_MAX && function <= FUNCTION_MAX;
}

static bool read_uuid(const char *digits, struct device_choice *choice)
{
    size_t length = strlen(digits);
    if (!length || length > 36 || strspn(digits, "0123456789abcdefABCDEF-") != length)
        return false;
    choice->kind = CHOICE_UUID;
    char *id = stpcpy(choice->id, "GPU-");
    while (*digits)
        *id++ = (char)tolower((unsigned char)*digits++);
    return true;
}

bool device_choice_read(const char *text, struct device_choice *choice)
{
    memset(choice, 0, sizeof *choice);
    if (strncasecmp(text, "cpu", 3) == 0) {
        choice->kind = CHOICE_CPU;
        return !text[3] || (text[3] == ':' && read_count(text + 4, 1, THREADS_MAX, &choice->number));
    }
    if (strncasecmp(text, "GPU-", 4) == 0)
        return read_uuid(text + 4, choice);
    if (strchr(text, ':'))
        return read_pci(text, choice);
    // The log's label, "gpu0", names the card too.
    choice->kind = CHOICE_NUMBER;
    return read_count(text + (strncasecmp(text, "gpu", 3) ? 0 : 3), 0, GPU_NUMBER_MAX, &choice->number);
}

bool read_devices(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct config *config = field;
    memset(config->devices, 0, sizeof config->devices);
    config->device_count = 0;
    if (is_one_of(text, "all nvidia"))
        return true;
    for (text += strspn(text, ", \t"); *text; text += strspn(text, ", \t")) {
        char item[64];
        size_t length = strcspn(text, ", \t");
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        if (config->device_count == DEVICE_CHOICES_MAX)
            return fail(error, "names more than %d devices", DEVICE_CHOICES_MAX);
        if (length >= sizeof item || !device_choice_read(item, &config->devices[config->device_count++]))
            return fail(
                error,
                "'%s' is not a device; give a number or a UUID from `adit devices`, a PCI address such "
                "as 0000:0a:00.0, cpu or cpu:THREADS",
                item);
        text += length;
    }
    return config->device_count || fail(error, "names no device; `all` means every GPU");
}
