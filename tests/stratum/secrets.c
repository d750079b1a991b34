#include "stratum/secrets.h"

#include "tests/suite.h"

static const char *shown(const struct pool_settings *pool, const char *text)
{
    static char result[80];
    secrets_hide(pool, text, result, sizeof result);
    return result;
}

START_TEST(a_password_is_hidden_in_every_form)
{
    static const struct pool_settings pool = {.user = "wallet.rig", .password = "Tr0ub \"d/ør&3"};
    static const char *const forms[] = {
        "Tr0ub \"d/ør&3",
        "tr0UB \"D/ør&3",
        "Tr0ub \\\"d\\/\\u00f8r&3",
        "TR0UB \"D/ØR&3",
        "Tr0ub \\\\\\\"d/\\\\u00f8r&3",
        "Tr0ub%20%5C%22d%2F%5Cu00d8r%26amp%3B3",
        "Tr0ub+%22d%2F%C3%B8r%263",
        "Tr0ub &quot;d/ør&amp;3",
        "Tr0ub \"d/\\xc3\\xb8r&3",
        "54723075622022642FC3B8722633",
        "VHIwdWIgImQvw7hy",
        "Tr0ub \"",
        "d/ør&3",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char text[80];
        snprintf(text, sizeof text, "wallet.rig:%s!", forms[i]);
        ck_assert_str_eq(shown(&pool, text), "wallet.rig:***!");
    }
    ck_assert_str_eq(shown(&pool, "dzpUcjB1YiAiZC/DuHImMw=="), "dzpU***Mw=="); // base64 of "w:" and all of it
}
END_TEST

START_TEST(a_key_and_a_password_in_the_user_are_secrets_too)
{
    ck_assert_str_eq(
        shown(&(struct pool_settings){.user = "k3y-of-my-node", .user_is_key = true, .worker = "rig"},
              "no such key: k3y-of-my-node.rig"),
        "no such key: ***.rig");
    ck_assert_str_eq(
        shown(&(struct pool_settings){.user = "wallet.rig;hunter2"}, "wallet.rig;hunter2, hunter2"),
        "wallet.rig;***, ***");
    ck_assert_str_eq(shown(&(struct pool_settings){.password = "🔑🔑"}, "\\ud83d\\udd11\\ud83d\\udd11 \\ud8"),
                     "*** \\ud8");
}
END_TEST

START_TEST(a_short_password_is_hidden_only_as_a_word)
{
    ck_assert_str_eq(shown(&(struct pool_settings){.password = "on"}, "wrong: [\"on\"]"), "wrong: [\"***\"]");
    ck_assert_str_eq(shown(&(struct pool_settings){.password = "x"}, "x 100%"), "x 100%");
}
END_TEST

START_TEST(the_end_of_the_buffer_lets_no_part_through)
{
    char result[10];
    secrets_hide(&(struct pool_settings){.password = "hunter2"}, "said: hunter2 twice", result,
                 sizeof result);
    ck_assert_str_eq(result, "said: ***");
}
END_TEST

SUITE("stratum/secrets", a_password_is_hidden_in_every_form, a_key_and_a_password_in_the_user_are_secrets_too,
      a_short_password_is_hidden_only_as_a_word, the_end_of_the_buffer_lets_no_part_through)
