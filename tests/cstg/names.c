/* The names of nodes, and their short forms. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "graphs/cstg/names.h"
#include "graphs/render/short_name.h"

static void shortens_names(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"heat::relax", "heat::relax"},
        {"LAMMPS_NS::Verlet::run(int)", "Verlet::run"},
        {"void ns::Grid<double, std::allocator<int> >::fill<3>(int (*)(long)) const", "Grid::fill"},
        {"std::vector<int> const& ns::pick<((2)>(1))>(int)", "ns::pick"},
        {"(anonymous namespace)::helper(int)", "helper"},
        {"ns::(anonymous namespace)::helper(int) [clone .cold]", "ns::helper"},
        {"ns::Name::text[abi:cxx11]() const &", "Name::text"},
        {"Solver::operator()(int) const", "Solver::operator()"},
        {"std::ostream& ns::operator<< <int>(std::ostream&, int)", "ns::operator<<"},
        {"Foam::tmp<double> Foam::operator*<Foam::Vector<double> >(double, int)",
         "Foam::operator*"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"Task::run(int) const::{lambda(int)#1}::operator()(int) const", "{lambda#1}::operator()"},
        {"[unknown callers]", "[unknown callers]"},
        {"unbalanced(<", "unbalanced"},
        {"()", "()"},
        {"", ""},
        {"bell\a", "bell\\x07"},
        {"a_name_that_goes_on_and_on_and_on_for_far_too_many_letters",
         "a_name_that_goes_on_and_…or_far_too_many_letters"},
        {"void Foam::operator>><double>(Foam::Istream&, double&)", "Foam::operator>>"},
        {"bool Foam::operator><double>(double, double)", "Foam::operator>"},
        {"Foam::tmp<double>::operator Foam::Field<double> const&() const",
         "tmp::operator Foam::Field const&"},
        {"void* Pool::operator new<int>(unsigned long)", "Pool::operator new"},
        {"non-virtual thunk to ns::Grid::~Grid()", "Grid::~Grid"},
        {"double (&ns::row<3>(int)) [3]", "ns::row"},
        {"void (*ns::handler<int>(int))(long)", "ns::handler"},
        {"decltype ({parm#1}->size()) ns::count<int*>(int*)", "ns::count"},
        {"ns::Grid::fill(int) const [OpenMP]", "Grid::fill [OpenMP]"},
        {"relax [OpenMP]", "relax [OpenMP]"},
        {"<module>", "<module>"},
        {"Solver.step.<locals>.inner", "Solver.step.<locals>.inner"},
        {"ns::Grid<double>::fill(std::vector<in", "Grid::fill"},
        {"ns::Grid<std::vector<double", "ns::Grid…"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = short_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

#define PICK(random, ...)                                                                          \
    ((const char *const[]){__VA_ARGS__})[g_rand_int_range(                                         \
        random, 0, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))]

/* Appends the pattern, with a random type for each T and a template's argument for each A. */
static void expand(GString *text, GRand *random, const char *pattern, int depth)
{
    for (; *pattern; pattern++) {
        const char *part = NULL;
        if (*pattern == 'T' || *pattern == 'A')
            part = depth == 0 ? PICK(random, "int", "unsigned long", "ns::name")
                              : PICK(random, "T const&", "T*", "ns::box<A>", "pair<A, A>::type",
                                     "(anonymous namespace)::cell<A>", "decltype ((T)>(1))",
                                     "text[abi:cxx11]");
        if (*pattern == 'A' && depth > 0 && g_rand_boolean(random))
            part = PICK(random, "T (*)(T, T)", "T (&) [3]", "(char)62", "((1)>(2))", "(1)<(2)",
                        "(1)<<(2)", "(1)>=(2)", "(1)+(2)", "&ns::operator<", "&ns::operator>>",
                        "&box<A>::operator->", "f(T)::{lambda(T)#2}", "{unnamed type#1}");
        if (part)
            expand(text, random, part, depth - 1);
        else if (*pattern == '>' && pattern[-1] == 'A' && strchr("<>", text->str[text->len - 1]))
            g_string_append(text, " >");
        else
            g_string_append_c(text, *pattern);
    }
}

static void any_signature_keeps_its_class_and_name(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int round = 0; round < 20000; round++) {
        const char *name =
            PICK(random, "fill", "~grid", "operators", "operator<", "operator<<", "operator>",
                 "operator>>=", "operator->", "operator()", "operator[]", "operator,", "operator-",
                 "operator&&", "operator<=>", "operator delete[]", "operator unsigned long");
        g_autoptr(GString) text = g_string_new(NULL);
        expand(text, random, PICK(random, "", "T ", "virtual thunk to "), 3);
        expand(text, random, PICK(random, "", "ns::", "(anonymous namespace)::", "f(T) const::"),
               3);
        expand(text, random, PICK(random, "grid::", "grid<A>::", "grid<A, A>::"), 3);
        g_string_append(text, name);
        expand(text, random, PICK(random, "", g_str_has_suffix(name, "<") ? " <A>" : "<A>"), 3);
        size_t parameters = text->len;
        expand(text, random, PICK(random, "()", "(T, A)", "(T) const", "(A) const &&"), 3);

        g_autofree char *expected = g_strconcat("grid::", name, NULL);
        g_autofree char *whole = short_name(text->str);
        g_string_truncate(text, (size_t)g_rand_int_range(random, 1, (int)text->len));
        g_autofree char *cut = short_name(text->str);
        if (!g_str_equal(whole, expected) ||
            (text->len > parameters && !g_str_equal(cut, expected)))
            fail_msg("\"%s\" gives \"%s\", and whole \"%s\"", text->str, cut, whole);
        assert_in_range(g_utf8_strlen(cut, -1), 1, 48);
    }
}

static void any_text_comes_back_from_a_name(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 6; i++)
            g_string_append(text, PICK(random, "&", ";", "\\", "x3b", "#", "<", ">", "(", ")", " ",
                                       "::", "operator", "é", "*"));
        g_autofree char *name = node_name_from_text(text->str);
        g_autofree char *again = node_name_to_text(name);
        g_autofree char *brief = short_name(again);
        assert_string_equal(again, text->str);
        assert_null(strstr(name, "&;"));
        assert_true(g_utf8_validate(brief, -1, NULL));
    }
}

static void modules_of_python_are_told_apart_by_file(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][4] = {
        {"<module>", "/work/app.py", "<module> at app.py", "<module> at app.py"},
        {"<module>", "/lib/numpy/__init__.py", "<module> at numpy/__init__.py",
         "<module> at __init__.py"},
        {"step", "/work/app.py", "step", "step"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct profile_frame frame = {.function = cases[i][0],
                                      .routine = cases[i][0],
                                      .file_path = cases[i][1],
                                      .file = strrchr(cases[i][1], '/') + 1,
                                      .line = 7};
        g_autofree char *function = node_name_from_frame(&frame, CSTG_NODES_FUNCTIONS);
        g_autofree char *site = node_name_from_frame(&frame, CSTG_NODES_SITES);
        g_autofree char *folded = node_name_function(site);
        assert_string_equal(function, cases[i][2]);
        assert_string_equal(folded, cases[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortens_names),
        cmocka_unit_test(any_signature_keeps_its_class_and_name),
        cmocka_unit_test(any_text_comes_back_from_a_name),
        cmocka_unit_test(modules_of_python_are_told_apart_by_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
