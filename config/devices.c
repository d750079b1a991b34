#include "config/devices.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text.h"

enum { THREADS_MAX = 1024, GPU_NUMBER_MAX = 255, BUS_MAX = 0xff, SLOT_MAX = 0x1f, FUNCTION_MAX = 7 };

// A bare number from here on is a model, such as 580 or 3070.
enum { MODEL_NUMBER_MIN = 400, MODEL_NUMBER_MAX = 9999, GIBIBYTES_MAX = 1024 };

// After a model's number, each of these words makes it another model.
static const char model_suffixes[] = "ti super xt xtx gre";

static bool read_count(const char *text, unsigned least, unsigned most, unsigned *count)
{
    uint64_t number;
    const char *end = text_scan_number(text, 10, &number);
    *count = (unsigned)number;
    return end && !*end && number >= least && number <= most;
}

// An address with a dot is [DOMAIN:]BUS:SLOT.FUNCTION in hex, as lspci and nvidia-smi print it. One without
// is BUS:SLOT in decimal, as other miners take it.
static bool read_pci(const char *text, struct device_choice *choice)
{
    uint64_t domain = 0, bus, slot, function = 0;
    int base = strchr(text, '.') ? 16 : 10;
    if (base == 16 && strchr(text, ':') != strrchr(text, ':') &&
        (!(text = text_scan_number(text, base, &domain)) || *text++ != ':'))
        return false;
    if (!(text = text_scan_number(text, base, &bus)) || *text++ != ':' ||
        !(text = text_scan_number(text, base, &slot)))
        return false;
    if (base == 16 && (*text++ != '.' || !(text = text_scan_number(text, base, &function))))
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

static bool read_cpu(const char *threads, struct device_choice *choice)
{
    choice->kind = CHOICE_CPU;
    if (*threads && (*threads != ':' || !read_count(threads + 1, 1, THREADS_MAX, &choice->number)))
        return false;
    snprintf(choice->id, sizeof choice->id, choice->number ? "cpu:%u" : "cpu", choice->number);
    return true;
}

// "8G" is the cards with 8 GiB, and "8G+" those with at least that.
static bool read_size(const char *text, struct device_choice *choice)
{
    uint64_t gibibytes;
    const char *unit = text_scan_number(text, 10, &gibibytes);
    if (!unit || !gibibytes || gibibytes > GIBIBYTES_MAX)
        return false;
    unit += strspn(unit, BLANKS);
    if (!is_one_of(unit, "g gb gib g+ gb+ gib+"))
        return false;
    choice->kind = CHOICE_SIZE;
    choice->number = (unsigned)gibibytes;
    snprintf(choice->id, sizeof choice->id, "%uG%s", choice->number, strchr(unit, '+') ? "+" : "");
    return true;
}

static bool read_model(const char *text, struct device_choice *choice)
{
    bool is_name = strpbrk(text, LETTERS) && strpbrk(text, DIGITS " ") &&
                   !text[strspn(text, LETTERS DIGITS " -_/()")] && strlen(text) < sizeof choice->id;
    if (!is_name && !read_count(text, MODEL_NUMBER_MIN, MODEL_NUMBER_MAX, &(unsigned){0}))
        return false;
    choice->kind = CHOICE_MODEL;
    snprintf(choice->id, sizeof choice->id, "%s", text);
    return true;
}

bool device_choice_read(const char *text, struct device_choice *choice)
{
    memset(choice, 0, sizeof *choice);
    if (strncasecmp(text, "cpu", 3) == 0)
        return read_cpu(text + 3, choice);
    if (strncasecmp(text, "GPU-", 4) == 0)
        return read_uuid(text + 4, choice);
    if (strchr(text, ':'))
        return read_pci(text, choice);
    if (is_one_of(text, "nvidia amd")) {
        bool is_amd = is_one_of(text, "amd");
        *choice =
            (struct device_choice){.kind = CHOICE_VENDOR, .number = is_amd ? VENDOR_AMD : VENDOR_NVIDIA};
        snprintf(choice->id, sizeof choice->id, is_amd ? "amd" : "nvidia");
        return true;
    }
    // The log's label, "gpu0", names the card too.
    unsigned number;
    bool is_label = strncasecmp(text, "gpu", 3) == 0;
    if (read_count(is_label ? text + 3 : text, 0, GPU_NUMBER_MAX, &number)) {
        *choice = (struct device_choice){.kind = CHOICE_NUMBER, .number = number};
        snprintf(choice->id, sizeof choice->id, "%u", number);
        return true;
    }
    return !is_label && (read_size(text, choice) || read_model(text, choice));
}

// Whether each word is a device by itself, as in "0 2 4", rather than a part of one name, as in "RTX 3070"
// and "1060 6GB".
static bool is_list_of_words(const char *item)
{
    char *words = must(strdup(item)), *rest = words;
    bool is_list = true, has_model = false, has_size = false;
    for (char *word; is_list && (word = strtok_r(rest, BLANKS, &rest));) {
        struct device_choice choice;
        is_list = device_choice_read(word, &choice);
        has_model |= choice.kind == CHOICE_MODEL || choice.kind == CHOICE_VENDOR;
        has_size |= choice.kind == CHOICE_SIZE;
        is_list &= choice.kind != CHOICE_VENDOR && !(has_model && has_size);
    }
    free(words);
    return is_list;
}

static bool add_choice(const char *text, struct device_choice choices[DEVICE_CHOICES_MAX], size_t *count,
                       struct error *error)
{
    if (*count == DEVICE_CHOICES_MAX)
        return fail(error, "names more than %d devices", DEVICE_CHOICES_MAX);
    return device_choice_read(text, &choices[(*count)++]) ||
           fail(
               error,
               "'%.60s' is not a device; give a number, a UUID or a model from `adit devices`, a PCI address "
               "such as 0000:0a:00.0, a size such as 8G, cpu or cpu:THREADS",
               text);
}

static bool add_item(char *item, struct device_choice choices[DEVICE_CHOICES_MAX], size_t *count,
                     struct error *error)
{
    item += strspn(item, BLANKS);
    if (!is_list_of_words(item)) {
        for (char *end = strchr(item, '\0'); end > item && strchr(BLANKS, end[-1]);)
            *--end = '\0';
        return add_choice(item, choices, count, error);
    }
    for (char *word; (word = strtok_r(item, BLANKS, &item));)
        if (!add_choice(word, choices, count, error))
            return false;
    return true;
}

bool device_choices_read(const char *text, struct device_choice choices[DEVICE_CHOICES_MAX], size_t *count,
                         struct error *error)
{
    memset(choices, 0, DEVICE_CHOICES_MAX * sizeof *choices);
    *count = 0;
    if (is_one_of(text, "all"))
        return true;
    char *items = must(strdup(text)), *rest = items;
    bool good = true;
    for (char *item; good && (item = strtok_r(rest, ",", &rest));)
        good = add_item(item, choices, count, error);
    free(items);
    return good && (*count || fail(error, "names no device; `all` means every GPU"));
}

// Cuts a name into runs of letters and runs of digits, so that "rtx3070ti" and "RTX 3070 Ti" agree. Moves
// `name` past the next run, and returns false if there is none.
static bool next_word(const char **name, char word[32])
{
    *name += strcspn(*name, LETTERS DIGITS);
    size_t length = strspn(*name, isdigit((unsigned char)**name) ? DIGITS : LETTERS);
    snprintf(word, 32, "%.*s", (int)length, *name);
    *name += length;
    return length > 0;
}

static bool starts_with_model(const char *name, const char *model)
{
    char word[32], wanted[32];
    while (next_word(&model, wanted))
        if (!next_word(&name, word) || strcasecmp(word, wanted) != 0)
            return false;
    return !next_word(&name, word) || !is_one_of(word, model_suffixes);
}

static bool has_model(const char *name, const char *model)
{
    char word[32];
    do
        if (starts_with_model(name, model))
            return true;
    while (next_word(&name, word));
    return false;
}

// The driver keeps some memory for itself, so that an 8 GiB card reports anything from 7.6 GiB up.
static unsigned nominal_gibibytes(const struct device *gpu)
{
    return (unsigned)ceil((double)gpu->memory_bytes / (1 << 30) - 0.05);
}

bool gpu_number(const struct device *gpu, unsigned *number)
{
    uint64_t scanned = 0;
    bool has_number = strncmp(gpu->label, "gpu", 3) == 0 && text_scan_number(gpu->label + 3, 10, &scanned);
    *number = (unsigned)scanned;
    return has_number;
}

bool device_choice_matches(const struct device_choice *choice, const struct device *gpu)
{
    unsigned number;
    switch (choice->kind) {
    case CHOICE_NUMBER:
        return gpu_number(gpu, &number) && number == choice->number;
    case CHOICE_PCI:
        return strcasecmp(choice->id, gpu->pci) == 0;
    case CHOICE_UUID:
        return strncasecmp(choice->id, gpu->uuid, strlen(choice->id)) == 0;
    case CHOICE_MODEL:
        return gpu->is_gpu && has_model(gpu->name, choice->id);
    case CHOICE_SIZE:
        return gpu->is_gpu && (nominal_gibibytes(gpu) == choice->number ||
                               (nominal_gibibytes(gpu) > choice->number && strchr(choice->id, '+')));
    case CHOICE_VENDOR:
        return gpu->is_gpu && gpu->vendor == choice->number;
    default:
        return choice->kind == CHOICE_ALL;
    }
}
