/* Shows values that cannot be read in their middle, and others of renamed types. */
#include <math.h>
#include <mpi.h>
#include <oddrank.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 5 };

static void show_holes(void)
{
    const size_t page = (size_t)getpagesize();
    const int per_page = (int)(page / sizeof(double));
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Datatype every_page, every_other;
    MPI_Type_vector(PAGES, 1, per_page, MPI_DOUBLE, &every_page);
    MPI_Type_vector(PAGES / 2 + 1, 1, 2 * per_page, MPI_DOUBLE, &every_other);
    MPI_Type_commit(&every_page);
    MPI_Type_commit(&every_other);
    mprotect(memory + page, page, PROT_NONE);
    oddrank_value("guarded", memory, PAGES * per_page, MPI_DOUBLE);
    munmap(memory + 3 * page, page);
    oddrank_value("unmapped", memory + 2 * page, 3 * per_page, MPI_DOUBLE);
    oddrank_value("across", memory, 1, every_page);
    oddrank_value("between", memory, 1, every_other);
    MPI_Type_free(&every_page);
    MPI_Type_free(&every_other);
}

static void show_renamed(void)
{
    char names[2][MPI_MAX_OBJECT_NAME];
    MPI_Type_set_name(MPI_FLOAT, "height");
    MPI_Type_set_name(MPI_FLOAT, "length");
    MPI_Type_set_name(MPI_INT64_T, "DOUBLE_LOOKING");
    oddrank_value("renamed", &(float){NAN}, 1, MPI_FLOAT);
    oddrank_value("counted", &(int64_t){-1}, 1, MPI_INT64_T);
    MPI_Type_get_name(MPI_FLOAT, names[0], &(int){0});
    MPI_Type_get_name(MPI_INT64_T, names[1], &(int){0});
    printf("%s %s\n", names[0], names[1]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    show_holes();
    show_renamed();
    MPI_Finalize();
    return 0;
}
