// Keeps the man page, the example config and the manual in step with the tables.
#include "config/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "config/coins.h"
#include "tests/config/reading.h"

START_TEST(no_two_options_share_a_name)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        ck_assert(!option->letter || option_of_letter(option->letter) == option);
        const char *names = formatted("%s %s", option->name, option->aliases ? option->aliases : "");
        for (; *names; names += strspn(names, " ")) {
            size_t length = strcspn(names, " ");
            ck_assert_msg(option_find(names, length) == option, "%s", names);
            names += length;
        }
    }
    for (size_t i = 0; coin_at(i); i++)
        ck_assert_ptr_nonnull(accepted(formatted("bench --coin %s", coin_at(i)->symbol))->stratum.algo);
}
END_TEST

START_TEST(the_help_lists_just_the_commands_own_options)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        char *help;
        size_t size;
        FILE *out = open_memstream(&help, &size);
        config_print_help(accepted(formatted("%s -h", command_name(command))), out);
        fclose(out);
        const struct option_spec *option;
        for (size_t i = 0; (option = option_at(i)); i++) {
            const char *entry = option->letter ? formatted("\n  -%c, --%s ", option->letter, option->name)
                                               : formatted("\n      --%s ", option->name);
            ck_assert_msg(!!strstr(help, entry) == option_serves(option, command), "%s", entry);
        }
        free(help);
    }
}
END_TEST

// Without roff's backslashes and quotes. The caller frees it.
static char *man_page(void)
{
    char *page = must(strdup(source_file("docs/adit.1"))), *out = page;
    for (const char *c = page; *c; c++)
        if (*c != '\\' && *c != '"')
            *out++ = *c;
    *out = '\0';
    return page;
}

START_TEST(the_man_page_has_every_option_and_default)
{
    char *page = man_page();
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        char letter[16] = "";
        if (option->letter)
            sprintf(letter, "-%c ,  ", option->letter);
        const char *head = option->argument
                               ? formatted(".TP\n.BR %s--%s  fI%.3s", letter, option->name, option->argument)
                               : formatted(".TP\n.B%s %s--%s\n", *letter ? "R" : "", letter, option->name);
        // The argument's first letters will do, since roff's marks stand inside ADDRESS:PORT.
        const char *entry = strstr(page, head);
        ck_assert_msg(entry, "docs/adit.1 lacks %s", head);
        if (option->fallback) {
            const char *stated = strstr(entry, formatted("(default %s)", option->fallback));
            ck_assert_msg(stated && stated < strstr(entry + 1, ".TP"), "the default of %s", option->name);
        }
    }
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        ck_assert_ptr_nonnull(strstr(page, formatted(" %s%s", command_name(command),
                                                     command == COMMAND_SHALLENGE ? "  NAME\n" : "\n")));
    for (size_t i = 0; algo_at(i); i++)
        ck_assert_msg(strstr(page, algo_at(i)->name), "docs/adit.1 lacks %s", algo_at(i)->name);
    for (size_t i = 0; coin_at(i); i++)
        ck_assert_msg(strstr(page, coin_at(i)->symbol), "docs/adit.1 lacks %s", coin_at(i)->symbol);
    ck_assert_ptr_nonnull(strstr(page, API_DEFAULT_TEXT));

    for (const char *at = page; (at = strstr(at, " --")); at += 3)
        ck_assert_msg(option_find(at + 3, strcspn(at + 3, " \n")), "no such option: %.20s", at);
    free(page);
}
END_TEST

START_TEST(the_manual_lists_every_alias)
{
    const char *page = source_file("docs/configuration.md");
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        for (const char *alias = option->aliases; alias && *alias; alias += strspn(alias, " ")) {
            int length = (int)strcspn(alias, " ");
            const char *written = formatted("`--%.*s`", length, alias);
            ck_assert_msg(strstr(page, written), "docs/configuration.md lacks %s", written);
            alias += length;
        }
}
END_TEST

START_TEST(the_example_has_every_key_and_mines_nothing)
{
    refused("-c config/adit.conf", "names no pool");
    char *example = must(strdup(source_file("config/adit.conf")));
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option_serves(option, COMMAND_MINE) && !(option->traits & NOT_A_KEY)) {
            const char *line = option->fallback ? formatted("\n#%s = %s\n", option->name, option->fallback)
                                                : formatted("\n#%s = ", option->name);
            ck_assert_msg(strstr(example, line), "config/adit.conf lacks %s", line);
        }

    // With every line turned on but the other ways to give the password, it is still right.
    for (char *at = example; (at = strstr(at, "\n#")); at++)
        if (at[2] != ' ' && strncmp(at + 2, "pass-", 5) != 0 && !isspace((unsigned char)at[2]))
            at[1] = ' ';
    write_file("f", example);
    const struct stratum_settings *stratum = &accepted("check-config -c f")->stratum;
    ck_assert_uint_eq(stratum->pool_count, 2);
    for (const struct pool_settings *pool = stratum->pools; pool < stratum->pools + 2; pool++)
        ck_assert(*pool->proxy.address.host && *pool->worker && *pool->tls.ca_file && pool->tls.pinned);
    free(example);
}
END_TEST

SUITE("option table", no_two_options_share_a_name, the_help_lists_just_the_commands_own_options,
      the_man_page_has_every_option_and_default, the_manual_lists_every_alias,
      the_example_has_every_key_and_mines_nothing)
