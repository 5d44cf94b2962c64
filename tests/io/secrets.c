/* What is hidden of a command. In these texts, | ends an argument. */
#include "plugin/record/secrets.h"
#include "tests/io/unit.h"

static char *hidden(const char *text)
{
    size_t size = strlen(text), room = SECRETS_GROWTH * size + 1;
    g_autofree char *arguments = g_strdup(text);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '|')
            arguments[i] = '\0';
    char *copy = g_malloc(room);
    secrets_hide(copy, room, arguments, size);
    return copy;
}

static void secrets_are_hidden(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"app|--password|two words|in.dat|", "app --password *** in.dat"},
        {"app|-passwd|-x1|-n|4", "app -passwd *** -n 4"},
        {"app|--api-key=a b|--accessToken=c|--db.pass=d",
         "app --api-key=*** --accessToken=*** --db.pass=***"},
        {"env|AWS_SECRET_ACCESS_KEY=a/b c|N=4|app", "env AWS_SECRET_ACCESS_KEY=*** N=4 app"},
        {"sh|-c|TOKEN=a ./app --secret 'b c' -n 4", "sh -c TOKEN=*** ./app --secret *** -n 4"},
        {"sh|-ec|export KEY=\"a b\"; app \"--token=c d\" x",
         "sh -ec export KEY=***; app \"--token=***\" x"},
        {"sh|-c|PGPASSWORD=$(echo a b) app --key  c\\ d e",
         "sh -c PGPASSWORD=*** app --key  *** e"},
        {"app|postgres://me:a@b/c@db:5432/x|y", "app postgres://me:***@db:5432/x y"},
        {"app|--db=redis://:123@db|https://abc@host/x",
         "app --db=redis://:***@db https://***@host/x"},
        {"app|https://host/x?token=abc|y", "app https://host/x?token=*** y"},
        {"app|ftp://me:cut-of", "app ftp://me:***"},
        {"app|host=db password=a user=me", "app host=db password=*** user=me"},
        {"app|{\"secret\": \"a b\", \"n\": 4}", "app {\"secret\": *** \"n\": 4}"},
        {"curl|-H|Authorization: Bearer a|x", "curl -H Authorization: *** x"},
        {"curl -H Authorization: Bearer a x", "curl -H Authorization: *** x"},
        {"sh|-c|mpirun --mca mca_base_env_list 'A=1;B=2' app",
         "sh -c mpirun --mca mca_base_env_list *** app"},
        {"mpiexec|-genv|MY_TOKEN|a b|app", "mpiexec -genv MY_TOKEN *** app"},
        {"app|{\"password\" : \"a\"}|password = b|db[password]=c|x",
         "app {\"password\" : *** password = *** db[password]=*** x"},
        {"lmp|--tokens=a|--TOKENID=b|-var|token|c|x",
         "lmp --tokens=*** --TOKENID=*** -var token *** x"},
        {"app --password a --key=b in.dat", "app --password *** --key=*** in.dat"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *once = hidden(cases[i][0]);
        g_autofree char *twice = hidden(once);
        assert_string_equal(once, cases[i][1]);
        assert_string_equal(twice, once);
    }
}

static void other_arguments_stay(void **state G_GNUC_UNUSED)
{
    static const char *const commands[] = {
        "lmp|-in|in.melt|-var|seed|42|key.txt|token|ring",
        "app|--max-tokens|100|--tokenizer=bpe|--keyframes|3|--monkey=4|--passes|2|--author=me",
        "app|--no-password|in.dat|--use-token|--verbose|--password",
        "app|http://host:8080/a@b|ssh://me@host/x|tcp://[::1]:80|tcp://host:80",
        "sh|-c|OMP_NUM_THREADS=4 ./app 'a b' \"it's\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *copy = hidden(commands[i]);
        g_autofree char *expected = g_strdelimit(g_strdup(commands[i]), "|", ' ');
        assert_string_equal(copy, expected);
    }
}

static void any_text_fits_and_may_be_cut(void **state G_GNUC_UNUSED)
{
    static const char *const parts[] = {"--key", "pw",  "=",       ":",    " ",   "'", "\"",
                                        "\\",    "://", "@",       "x",    "(",   ";", "*",
                                        "",      "-c",  "Bearer ", "-env", "http"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new("a");
        for (int count = g_rand_int_range(random, 0, 12); count > 0; count--) {
            const char *part = parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))];
            g_string_append_len(text, part, MAX((gssize)strlen(part), 1));
        }
        char whole[1024], cut[16];
        size_t length = secrets_hide(whole, sizeof whole, text->str, text->len);
        assert_in_range(length, 1, SECRETS_GROWTH * text->len);
        assert_int_equal(secrets_hide(cut, sizeof cut, text->str, text->len),
                         MIN(length, sizeof cut - 1));
        assert_true(g_str_has_prefix(whole, cut));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_hidden),
        cmocka_unit_test(other_arguments_stay),
        cmocka_unit_test(any_text_fits_and_may_be_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
