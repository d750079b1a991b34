#include "tests/vectors/vectors.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

void for_each_vector(const char *file, const char *list, void (*check)(const json_t *entry))
{
    char path[PATH_MAX];
    const char *shared = getenv("ADIT_SHARED");
    snprintf(path, sizeof path, "%s/vectors/%s.json", shared ? shared : "../shared", file);
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    ck_assert_msg(root, "%s", error.text);
    const json_t *entries = json_object_get(root, list);
    ck_assert_msg(json_array_size(entries), "%s has no %s", path, list);
    for (size_t i = 0; i < json_array_size(entries); i++)
        check(json_array_get(entries, i));
    json_decref(root);
}

const char *text_at(const json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

double number_at(const json_t *entry, const char *key)
{
    ck_assert_msg(json_is_number(json_object_get(entry, key)), "no number named %s", key);
    return json_number_value(json_object_get(entry, key));
}

bool flag_at(const json_t *entry, const char *key)
{
    ck_assert_msg(json_is_boolean(json_object_get(entry, key)), "no flag named %s", key);
    return json_is_true(json_object_get(entry, key));
}

bool proof_from_vector(struct proof *proof, const json_t *entry)
{
    const char *algo = text_at(entry, "algo");
    if (!proof_from_hex(proof, algo ? algo : "momentum", text_at(entry, "pers"), text_at(entry, "header"),
                        text_at(entry, "nonce"), text_at(entry, "solution")))
        return false;
    uint64_t height = (uint64_t)json_integer_value(json_object_get(entry, "height"));
    return puzzle_set_height(&proof->puzzle, height, &(struct error){0});
}
