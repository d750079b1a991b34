#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "config/draft.h"
#include "config/spelling.h"
#include "config/values.h"

enum { FILE_BYTES_MAX = 1 << 18, LINE_BYTES_MAX = 4096 };

#define BLANKS " \t"

// inih splits keys from values. The lines come to it from here, because it would cut a long one in two, and
// tells of no section that is empty or repeats the one before.
struct file {
    struct draft *draft;
    const char *path;
    const char *next, *end;
    unsigned line;
    unsigned section_line; // 0 before the first section
    bool section_has_url;
    bool failed;
    struct error *error;
    char place[PATH_SIZE + 80];
};

// Set before there are threads, since inih keeps these in globals.
__attribute__((constructor)) static void set_up_inih(void)
{
    ini_max_line = LINE_BYTES_MAX + 3;
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_allow_no_value = true;
    ini_stop_on_first_error = true;
}

static const char *place_of(struct file *file, const char *key)
{
    snprintf(file->place, sizeof file->place, "%s:%u%s%.48s", file->path, file->line, *key ? ": " : "", key);
    return file->place;
}

static bool is_comment_or_end(const char *text)
{
    text += strspn(text, BLANKS);
    return !*text || *text == '#' || *text == ';';
}

static bool end_section(const struct file *file)
{
    return !file->section_line || file->section_has_url ||
           fail(file->error, "%s:%u: this pool has no url", file->path, file->section_line);
}

// [pool], [pool backup], [pool.backup] and [pool2] are all pools; the name is for the reader.
static bool begin_section(struct file *file, const char *text)
{
    const char *place = place_of(file, ""), *close = strchr(text, ']');
    if (!close || !is_comment_or_end(close + 1))
        return fail(file->error, "%s: a section is a line such as [pool] or [pool backup]", place);
    text += 1 + strspn(text + 1, BLANKS);
    if (!spelled_as(text, strcspn(text, BLANKS "].:-_\"0123456789"), "pool"))
        return fail(file->error,
                    "%s: unknown section; did you mean [pool]? The rig's own keys need no section", place);
    if (!end_section(file))
        return false;
    file->section_line = file->line;
    file->section_has_url = false;
    return draft_begin_pool(file->draft, FROM_FILE, place, file->error);
}

static bool take_line(struct file *file, char *line)
{
    file->line++;
    size_t length = strcspn(file->next, "\r\n");
    const char *text = file->next, *after = text + length;
    if (after < file->end && !*after)
        return fail(file->error, "%s: UTF-8 text is expected; save the file as UTF-8", place_of(file, ""));
    if (length > LINE_BYTES_MAX)
        return fail(file->error, "%s: the line is longer than %d bytes", place_of(file, ""), LINE_BYTES_MAX);
    file->next = after + (strncmp(after, "\r\n", 2) == 0 ? 2 : 1);

    // Text copied from a web page brings no-break spaces. Only between double quotes are they meant.
    char *out = line;
    bool quoted = false;
    while (text < after) {
        quoted ^= *text == '"';
        bool no_break = !quoted && strncmp(text, "\xc2\xa0", 2) == 0;
        *out++ = no_break ? ' ' : *text;
        text += 1 + no_break;
    }
    *out = '\0';
    text = line + strspn(line, BLANKS);
    if (*text != '[')
        return true;
    bool begun = begin_section(file, text);
    *line = '\0';
    return begun;
}

static char *read_line(char *line, int size, void *context)
{
    (void)size; // it is ini_max_line
    struct file *file = context;
    if (file->next >= file->end)
        return NULL;
    file->failed = !take_line(file, line);
    return file->failed ? NULL : line;
}

// Takes off the quotes round a value, or the comment after it.
static bool trim_value(const struct option_spec *option, char *value, struct error *error)
{
    if (*value == '"' || *value == '\'') {
        for (char *close = value; (close = strchr(close + 1, *value));)
            if (strchr(BLANKS, close[1]) && is_comment_or_end(close + 1)) {
                *close = '\0';
                memmove(value, value + 1, (size_t)(close - value));
                return true;
            }
        return fail(error, "the closing quote is missing");
    }
    size_t length = strchr("#;", *value) && *value && strchr(BLANKS, value[1]) ? 0 : strcspn(value, BLANKS);
    while (length && !is_comment_or_end(value + length)) {
        length += strspn(value + length, BLANKS);
        length += strcspn(value + length, BLANKS);
    }
    if (value[length] && (option->traits & SECRET))
        return fail(error,
                    "a # or ; here may be part of the value or begin a comment; put the value in quotes");
    value[length] = '\0';
    return true;
}

// A key given twice is more often a slip than a change of mind, and the slip may be in a wallet.
static bool is_consistent(const struct draft *draft, struct error *error)
{
    const struct entry *last = &draft->entries[draft->count - 1];
    for (const struct entry *entry = draft->entries; entry < last; entry++)
        if (entry->source == FROM_FILE && entry->option == last->option && entry->pool == last->pool &&
            strcmp(entry->value, last->value) != 0)
            return fail(error, "%s: has another value at %s; %s", last->place, entry->place,
                        last->option->traits & PER_POOL ? "each pool needs a [pool] line of its own"
                                                        : "it holds for the whole rig, so keep one");
    return true;
}

static bool take_key(struct file *file, const char *key, const char *written)
{
    struct error *error = file->error;
    key += strspn(key, "-");
    const struct option_spec *option = option_find(key, strlen(key));
    // Such a line may be a password that strayed, so it is not quoted.
    if (!option && (!written || !*key || strpbrk(key, BLANKS)))
        return fail(error, "%s: expected KEY = VALUE, [pool] or a # comment", place_of(file, ""));
    if (!option && !value_is_text(key, error))
        return fail(error, "%s: %s", place_of(file, ""), error->text);
    const char *place = place_of(file, key);
    if (!option)
        return draft_skip_unknown(file->draft, key, "", place, error);
    if (option->traits & NOT_A_KEY)
        return fail(error, "%s: works only on the command line", place);
    if (!written && option->argument)
        return fail(error, "%s: needs a value, as in %s = %s", place, option->name, option->argument);

    // A relative path gets the file's folder put before it.
    char whole[PATH_SIZE + LINE_BYTES_MAX + 1], *value = whole + PATH_SIZE;
    snprintf(value, LINE_BYTES_MAX + 1, "%s", written ? written : "on");
    if (!trim_value(option, value, error))
        return fail(error, "%s: %s", place, error->text);
    const char *slash = strrchr(file->path, '/');
    if ((option->traits & IS_PATH) && slash && *value && *value != '/') {
        size_t folder = (size_t)(slash + 1 - file->path);
        value = memcpy(value - folder, file->path, folder);
    }

    if (option->traits & OPENS_POOL) {
        file->section_has_url = true;
        if (!file->section_line && !draft_begin_pool(file->draft, FROM_FILE, place, error))
            return false;
    }
    return draft_add(file->draft, FROM_FILE, option, value, place, error) &&
           is_consistent(file->draft, error);
}

static int on_key(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    struct file *file = context;
    file->failed = !take_key(file, key, value);
    return !file->failed;
}

bool draft_read_file(struct draft *draft, const char *path, struct error *error)
{
    size_t size;
    char *text = value_load_file(path, FILE_BYTES_MAX, &size, error);
    if (!text)
        return false;
    struct file file = {.draft = draft, .path = path, .next = text, .end = text + size, .error = error};
    bool parsed = ini_parse_stream(read_line, &file, on_key, &file) == 0;
    free(text);
    if (!parsed && !file.failed)
        return fail(error, "%s: expected KEY = VALUE, [pool] or a # comment", place_of(&file, ""));
    return !file.failed && end_section(&file);
}
