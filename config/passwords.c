#include "config/passwords.h"

#include <stdlib.h>
#include <string.h>

#include "config/arguments.h"
#include "config/url.h"

// Some pools take a password inside the user, as "wallet;password". This is the length up to that password.
static size_t public_length(const char *user)
{
    const char *semicolon = strchr(user, ';');
    return semicolon ? (size_t)(semicolon + 1 - user) : strlen(user);
}

char *shown_user(const char *user, bool is_secret, char text[SHOWN_USER_SIZE])
{
    size_t length = is_secret ? 0 : LESSER(public_length(user), LOGIN_SIZE - 1);
    snprintf(text, SHOWN_USER_SIZE, "%.*s%s", (int)length, user, user[length] ? "***" : "");
    return text;
}

char *config_shown_user(const struct config *config, size_t pool, char text[SHOWN_USER_SIZE])
{
    const struct pool_settings *settings = &config->stratum.pools[pool];
    return shown_user(settings->user, settings->user_is_key, text);
}

static char **copy_arguments(int argc, char *const argv[])
{
    size_t size = (argc + 1) * sizeof(char *);
    for (int i = 0; i < argc; i++)
        size += strlen(argv[i]) + 1;
    char **copy = must(calloc(size, 1)), *text = (char *)(copy + argc + 1);
    for (int i = 0; i < argc; i++) {
        copy[i] = text;
        text = stpcpy(text, argv[i]) + 1;
    }
    return copy;
}

char **config_hide_passwords(int argc, char *argv[])
{
    char **copy = copy_arguments(argc, argv);
    struct arguments arguments = arguments_of(argc, argv);
    for (struct token token; arguments_take(&arguments, &token);) {
        unsigned traits = token.option && token.value ? token.option->traits : 0;
        size_t start = 0, length = 0;
        if (traits & HAS_LOGIN) {
            length = url_find_password(token.value, &start);
        } else if (traits & (SECRET | GIVES_USER)) {
            start = traits & SECRET ? 0 : public_length(token.value);
            length = strlen(token.value + start);
        }
        if (length)
            memset(token.value + start, '*', length);
    }
    return copy;
}
