#include "graphs/render/layout.h"

#include "graphs/base/error.h"

#include <errno.h>
#include <gvc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const layout_formats[] = {"pdf", "ps", "svg", "png", NULL};

const char **layout_formats_among(const char *const *formats)
{
    const char **drawn = g_new0(const char *, G_N_ELEMENTS(layout_formats));
    for (size_t i = 0, count = 0; layout_formats[i]; i++)
        if (g_strv_contains(formats, layout_formats[i]))
            drawn[count++] = layout_formats[i];
    return drawn;
}

static void limit_child(unsigned seconds)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(seconds);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* In the child, which ends right after and so frees nothing. */
static gboolean render_all(const char *dot, const char *const *formats, const int *descriptors)
{
    GVC_t *context = gvContext();
    Agraph_t *graph = agmemread(dot);
    if (!graph || gvLayout(context, graph, "dot") != 0)
        return FALSE;
    for (size_t i = 0; formats[i]; i++) {
        /* Graphviz's own PostScript writer knows only Latin-1. */
        const char *format = g_str_equal(formats[i], "ps") ? "ps:cairo" : formats[i];
        FILE *stream = fdopen(descriptors[i], "w");
        if (!stream || gvRender(context, graph, format, stream) != 0 || fflush(stream) != 0)
            return FALSE;
    }
    return TRUE;
}

static GBytes *contents_of(int descriptor, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static gboolean check_status(int status, int messages, unsigned seconds, GError **error)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return graphs_fail(error, GRAPHS_ERROR_LAYOUT, "Graphviz did not finish in %u s", seconds);
    if (WIFSIGNALED(status))
        return graphs_fail(error, GRAPHS_ERROR_LAYOUT, "Graphviz crashed: %s",
                           g_strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == 0)
        return TRUE;
    char said[160] = "";
    if (pread(messages, said, sizeof said - 1, 0) <= 0)
        return graphs_fail(error, GRAPHS_ERROR_LAYOUT, "Graphviz failed");
    return graphs_fail(error, GRAPHS_ERROR_LAYOUT, "Graphviz failed: %s",
                       g_strstrip(g_strdelimit(said, "\n", ' ')));
}

static gboolean run_child(const char *dot, const char *const *formats, const int *descriptors,
                          int messages, unsigned seconds, GError **error)
{
    /* If Graphviz calls exit(), the child must have nothing of ours left to flush. */
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        return graphs_fail_errno(error, "Graphviz", "start");
    if (child == 0) {
        dup2(messages, STDOUT_FILENO);
        dup2(messages, STDERR_FILENO);
        limit_child(seconds);
        _exit(render_all(dot, formats, descriptors) ? 0 : 1);
    }
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return graphs_fail_errno(error, "Graphviz", "wait for it");
    return check_status(status, messages, seconds, error);
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

GPtrArray *layout_render(const char *dot, const char *const *formats, unsigned seconds,
                         GError **error)
{
    /* A file in memory for each picture, and one for Graphviz's messages. */
    guint count = g_strv_length((char **)formats);
    g_autoptr(GArray) memory_files = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_set_clear_func(memory_files, close_descriptor);
    for (guint i = 0; i <= count; i++) {
        int descriptor = memfd_create("picture", MFD_CLOEXEC);
        if (descriptor < 0) {
            graphs_set_errno(error, "Graphviz", "start");
            return NULL;
        }
        g_array_append_val(memory_files, descriptor);
    }
    const int *descriptors = &g_array_index(memory_files, int, 0);
    if (!run_child(dot, formats, descriptors, descriptors[count], seconds, error))
        return NULL;

    g_autoptr(GPtrArray) pictures = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < count; i++) {
        GBytes *picture = contents_of(descriptors[i], error);
        if (!picture)
            return NULL;
        g_ptr_array_add(pictures, picture);
        if (g_bytes_get_size(picture) == 0) {
            g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_LAYOUT, "Graphviz wrote no %s",
                        formats[i]);
            return NULL;
        }
    }
    return g_steal_pointer(&pictures);
}

gboolean layout_add_files(outputs *files, const char *prefix, const char *const *formats,
                          const GPtrArray *pictures, GError **error)
{
    for (guint i = 0; i < pictures->len; i++) {
        g_autofree char *path = g_strconcat(prefix, ".", formats[i], NULL);
        gsize size;
        const void *data = g_bytes_get_data(pictures->pdata[i], &size);
        if (!outputs_add(files, path, data, size, error))
            return FALSE;
    }
    return TRUE;
}
