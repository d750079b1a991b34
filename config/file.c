#include "config/file.h"

#include <stdlib.h>
#include <string.h>

#include "config/options.h"
#include "config/spelling.h"
#include "config/text.h"
#include "config/text_file.h"
#include "config/unknown_options.h"

enum { FILE_BYTES_MAX = 1 << 18, LINE_BYTES_MAX = 4096 };

// Text that was copied from a web page often has these in place of spaces.
static const char no_break_space[] = "\xc2\xa0";

struct file {
    struct draft *draft;
    const char *path;
    int source;
    unsigned line;
    unsigned line_of_pool_without_url; // 0 once the current [pool] has its url
    bool in_unknown_section;           // whose keys are passed over, since the section is the mistake
    char *cards;                       // the ID of the current [gpu ID] section, or NULL
    char place[PATH_SIZE + 80];
};

static const char *place_of(struct file *file, const char *key)
{
    snprintf(file->place, sizeof file->place, "%s:%u%s%.48s", file->path, file->line, *key ? ": " : "", key);
    return file->place;
}

// The number of bytes of spaces, tabs and no-break spaces at the start of the text.
static size_t blank_length(const char *text)
{
    const char *end = text;
    while (*end == ' ' || *end == '\t' || strncmp(end, no_break_space, 2) == 0)
        end += *end == *no_break_space ? 2 : 1;
    return (size_t)(end - text);
}

// Cuts the blanks off both ends, in place.
static char *trim(char *text)
{
    text += blank_length(text);
    char *end = text;
    for (char *at = text; *at; at += blank_length(at))
        end = ++at;
    *end = '\0';
    return text;
}

static void replace_no_break_spaces(char *text)
{
    for (char *at = text; (at = strstr(at, no_break_space));) {
        *at = ' ';
        memmove(at + 1, at + 2, strlen(at + 1));
    }
}

static bool is_comment_or_end(const char *text)
{
    text += blank_length(text);
    return !*text || *text == '#' || *text == ';';
}

static void end_section(struct file *file)
{
    if (file->line_of_pool_without_url)
        draft_mistake(file->draft, "%s:%u: this pool has no url", file->path, file->line_of_pool_without_url);
    file->line_of_pool_without_url = 0;
    file->in_unknown_section = false;
    free(file->cards);
    file->cards = NULL;
}

// `title` is "gpu 0", "gpu0", "gpu.0", "gpu "RTX 3070"", a UUID that begins with GPU-, or "gpu" for all.
static bool begin_card_section(struct file *file, char *title, struct error *error)
{
    char *id = title[3] == '-' ? title : title + 3 + strspn(title + 3, BLANKS ".:_\"'");
    id[strcspn(id, "\"'")] = '\0';
    struct device_choice choices[DEVICE_CHOICES_MAX];
    size_t count;
    if (!text_check_plain(id, error) || !device_choices_read(*id ? id : "all", choices, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (choices[i].kind == CHOICE_CPU)
            return fail(error, "the CPU has no settings of its own");
    file->cards = must(strdup(*id ? id : "all"));
    return true;
}

// [pool], [pool backup], [pool.backup] and [pool2] are all pools. The name is only for the reader.
static bool begin_section(struct file *file, char *line, struct error *error)
{
    end_section(file);
    char *close = strchr(line, ']');
    if (!close || !is_comment_or_end(close + 1))
        return fail(error, "a section is a line such as [pool], [pool backup] or [gpu 0]");
    *close = '\0';
    replace_no_break_spaces(line);
    char *title = trim(line + 1);
    size_t length = strspn(title, LETTERS);
    if (spelled_as(title, length, "gpu"))
        return begin_card_section(file, title, error);
    if (!spelled_as(title, length, "pool"))
        return fail(error, "unknown section; did you mean [pool] or [gpu ID]? The rig's own keys need none");
    file->line_of_pool_without_url = file->line;
    file->draft->has_sections[file->source] = true;
    draft_begin_pool(file->draft, file->source, place_of(file, ""));
    return true;
}

// The closing quote is the first one that only a comment follows, so that a value may hold quotes itself.
static char *unquote(char *value, struct error *error)
{
    for (char *close = value; (close = strchr(close + 1, *value));)
        if ((!close[1] || blank_length(close + 1)) && is_comment_or_end(close + 1)) {
            *close = '\0';
            return value + 1;
        }
    fail(error, "the closing quote is missing");
    return NULL;
}

// Takes the quotes off a value, or the comment after it. `text` is all that follows the equals sign. Returns
// NULL after a failure.
static char *cut_value(const struct option_spec *option, char *text, struct error *error)
{
    char *value = text + blank_length(text), *comment = NULL;
    if (*value == '"' || *value == '\'')
        return unquote(value, error);
    for (char *at = text; *at && !comment; at++)
        if (blank_length(at) && is_comment_or_end(at) && at[blank_length(at)])
            comment = at + blank_length(at);
    if (*value && strchr("#;", *value) && (!value[1] || blank_length(value + 1)))
        comment = value;

    // `worker = #1` is either a name or a comment, and a password may hold anything at all.
    bool may_be_value = comment == value && value[1] && !blank_length(value + 1);
    if (comment && (may_be_value || (option->traits & SECRET))) {
        fail(error,
             "a # or ; here may be part of the value or begin a comment; put the value in quotes, or the "
             "comment on a line of its own");
        return NULL;
    }
    if (comment)
        *comment = '\0';
    value = trim(value);
    // Inside a login, a no-break space is left for the check of its characters to refuse.
    if (!(option->traits & PER_POOL) || (option->traits & (FREE_TEXT | IS_PATH))) {
        replace_no_break_spaces(value);
        for (char *tab = value; !(option->traits & PER_POOL) && (tab = strchr(tab, '\t'));)
            *tab = ' ';
    }
    return value;
}

static void add_key(struct file *file, const struct option_spec *option, const char *value, const char *place)
{
    char path[PATH_SIZE + LINE_BYTES_MAX + 1];
    const char *slash = strrchr(file->path, '/');
    if ((option->traits & IS_PATH) && slash && *value && *value != '/') {
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - file->path), file->path, value);
        value = path;
    }
    if ((option->traits & OPENS_POOL) && !file->draft->has_sections[file->source])
        draft_begin_pool(file->draft, file->source, place);
    draft_add(file->draft, file->source, option, value, place, file->cards);
}

// `text` is NULL for a key that stands alone.
static bool read_key(struct file *file, const struct option_spec *option, char *text, const char *place,
                     struct error *error)
{
    if (option->traits & OPENS_POOL)
        file->line_of_pool_without_url = 0;
    if (option->traits & NOT_A_KEY)
        return fail(error, "works only on the command line");
    if (file->cards && !(option->traits & PER_CARD))
        return fail(error, "is no setting of a single card, but stands in [gpu %.48s]; move it %s",
                    file->cards, option->traits & PER_POOL ? "into a [pool]" : "above the first section");
    if (!text && option->argument)
        return fail(error, "needs a value, as in %s = %s", option->name, option->argument);
    const char *value = text ? cut_value(option, text, error) : "on";
    if (value)
        add_key(file, option, value, place);
    return value;
}

static void read_setting(struct file *file, char *line)
{
    char *mark = line;
    while (*mark && *mark != '=' && *mark != ':' && !(blank_length(mark) && is_comment_or_end(mark)))
        mark++;
    char *text = *mark == '=' || *mark == ':' ? mark + 1 : NULL;
    *mark = '\0';
    char *key = trim(line + strspn(line, "-"));
    const struct option_spec *option = option_find(key, strlen(key));

    struct error error;
    // A line that is no KEY = VALUE may be a password that strayed, so it is not quoted.
    if (!option && !text_check_plain(key, &error))
        draft_mistake(file->draft, "%s: %s", place_of(file, ""), error.text);
    else if (!option && (!text || !*key || strpbrk(key, BLANKS)))
        draft_mistake(file->draft, "%s: expected KEY = VALUE, [pool] or a # comment", place_of(file, ""));
    else if (!option)
        unknown_option_report(file->draft, key, "", place_of(file, key));
    else if (!read_key(file, option, text, place_of(file, key), &error))
        draft_mistake(file->draft, "%s: %s", place_of(file, key), error.text);
}

static void read_line(struct file *file, char *line)
{
    // Files that were joined with `cat` have a byte order mark in the middle.
    line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    line += blank_length(line);
    struct error error;
    if (*line == '[') {
        if (!begin_section(file, line, &error)) {
            draft_mistake(file->draft, "%s: %s", place_of(file, ""), error.text);
            file->in_unknown_section = true;
        }
    } else if (!is_comment_or_end(line) && !file->in_unknown_section) {
        read_setting(file, line);
    }
}

// Lines end with LF, CR LF or CR.
static bool read_lines(struct file *file, char *text, const char *end, struct error *error)
{
    while (text < end) {
        file->line++;
        char *after = text + strcspn(text, "\r\n");
        if (after < end && !*after)
            return fail(error, "%s: UTF-8 text is expected; save the file as UTF-8", place_of(file, ""));
        if (after - text > LINE_BYTES_MAX)
            return fail(error, "%s: the line is longer than %d bytes", place_of(file, ""), LINE_BYTES_MAX);
        char *next = after + (strncmp(after, "\r\n", 2) == 0 ? 2 : 1);
        *after = '\0';
        read_line(file, text);
        text = next;
    }
    end_section(file);
    return true;
}

bool config_file_read(struct draft *draft, const char *path, struct error *error)
{
    struct config *config = draft->config;
    if (config->file_count == CONFIG_FILES_MAX)
        return fail(error, "more than %d config files", CONFIG_FILES_MAX);
    if (!text_copy(config->files[config->file_count], PATH_SIZE, path, error))
        return fail(error, "the path of a config file %s", error->text);
    struct file file = {.draft = draft, .path = path, .source = (int)config->file_count++};
    size_t size;
    char *text = text_file_load(path, FILE_BYTES_MAX, &size, error);
    bool is_text = text && read_lines(&file, text, text + size, error);
    free(file.cards);
    free(text);
    return is_text;
}
