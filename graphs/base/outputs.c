#include "graphs/base/outputs.h"

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    char *path;      /* as the user wrote it */
    char *target;    /* with links resolved */
    char *temporary; /* NULL once renamed, or if written in place */
};

struct outputs {
    GPtrArray *staged;
    char *folder;      /* the outermost one of outputs_make_folder() */
    char *last_folder; /* that a file was staged in */
    int permissions;   /* of a new file there */
    FILE *stream;      /* of the last one staged */
};

static void output_free(void *data)
{
    struct output *output = data;
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->path);
    g_free(output->target);
    g_free(output->temporary);
    g_free(output);
}

outputs *outputs_new(void)
{
    /* A limit on file size then fails the write, and the unfinished file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    outputs *files = g_new0(outputs, 1);
    files->staged = g_ptr_array_new_with_free_func(output_free);
    return files;
}

void outputs_free(outputs *files)
{
    if (!files)
        return;
    if (files->stream)
        fclose(files->stream);
    g_ptr_array_unref(files->staged);
    g_free(files->folder);
    g_free(files->last_folder);
    g_free(files);
}

static gboolean close_stream(outputs *files, GError **error)
{
    FILE *stream = g_steal_pointer(&files->stream);
    if (!stream)
        return TRUE;
    const struct output *output = files->staged->pdata[files->staged->len - 1];
    gboolean failed = ferror(stream);
    if (fclose(stream) != 0 || failed)
        return graphs_fail_errno(error, output->path, "write");
    return TRUE;
}

/* NULL unless the shell has redirected it to that file, which may hold a batch job's whole log. */
static FILE *standard_stream_to(const struct stat *file)
{
    FILE *const streams[] = {stdout, stderr};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        struct stat own;
        if (fstat(fileno(streams[i]), &own) == 0 && own.st_dev == file->st_dev &&
            own.st_ino == file->st_ino)
            return streams[i];
    }
    return NULL;
}

#define RECORD_NAME "@(rank-+([0-9]).rec|host-+([0-9])-+([0-9a-f]).rec)"
#define JOB_NAME "job-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]?(.+([0-9]))"

static gboolean holds(const char *folder, const char *pattern)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
            return TRUE;
    return FALSE;
}

/* In an output folder, a link may have been planted by whoever shares that. */
static gboolean is_suspect_link(const outputs *files, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return FALSE;
    g_autofree char *folder = g_path_get_dirname(path);
    return (files->folder && g_str_has_prefix(path, files->folder)) ||
           holds(folder, "@(" RECORD_NAME "|" JOB_NAME ")");
}

static gboolean check_folders(const outputs *files, const char *path, GError **error)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(path, (gsize)(slash - path));
        if (slash > path && slash[-1] != '/' && is_suspect_link(files, folder))
            return graphs_fail(error, GRAPHS_ERROR_USAGE,
                               "%s: is a symbolic link in an output folder, and is not followed; "
                               "name the folder that it points to",
                               folder);
    }
    return TRUE;
}

gboolean outputs_make_folder(outputs *files, const char *folder, GError **error)
{
    g_autofree char *inside = g_strconcat(folder, g_str_has_suffix(folder, "/") ? "" : "/", NULL);
    if (!check_folders(files, inside, error))
        return FALSE;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return graphs_fail_errno(error, folder, "make this folder");
    if (!files->folder)
        files->folder = g_steal_pointer(&inside);
    return TRUE;
}

/* A new file in a job's folder is as private as that. */
static int find_permissions(const char *folder)
{
    struct stat status;
    gboolean is_private = stat(folder, &status) == 0 && !(status.st_mode & 0077);
    return is_private && holds(folder, RECORD_NAME) ? 0600 : 0666;
}

/* Returns a descriptor, or -1 with errno set. */
static int open_output(outputs *files, struct output *output)
{
    struct stat old;
    gboolean is_link = is_suspect_link(files, output->path);
    gboolean replaces = !is_link && stat(output->path, &old) == 0;
    if (!is_link && !replaces && errno != ENOENT)
        return -1;
    FILE *standard = replaces ? standard_stream_to(&old) : NULL;
    if (standard)
        return fflush(standard) == 0 ? fcntl(fileno(standard), F_DUPFD_CLOEXEC, 0) : -1;
    if (replaces && !S_ISREG(old.st_mode))
        return open(output->path, O_WRONLY | O_CLOEXEC);
    if (replaces && access(output->path, W_OK) != 0)
        return -1;
    output->target = replaces ? realpath(output->path, NULL) : g_strdup(output->path);
    if (!output->target)
        return -1;

    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *temporary = g_build_filename(folder, ".oddrank-XXXXXX", NULL);
    if (g_strcmp0(folder, files->last_folder) != 0) {
        g_free(files->last_folder);
        files->last_folder = g_strdup(folder);
        files->permissions = find_permissions(folder);
    }
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, files->permissions);
    if (descriptor < 0)
        return -1;
    output->temporary = g_steal_pointer(&temporary);
    if (replaces)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

FILE *outputs_open(outputs *files, const char *path, GError **error)
{
    if (!close_stream(files, error) || !check_folders(files, path, error))
        return NULL;
    struct output *output = g_new0(struct output, 1);
    output->path = g_strdup(path);
    g_ptr_array_add(files->staged, output);

    int descriptor = open_output(files, output);
    files->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!files->stream) {
        graphs_set_errno(error, path, "write");
        if (descriptor >= 0)
            close(descriptor);
    }
    return files->stream;
}

gboolean outputs_add(outputs *files, const char *path, const void *data, size_t size,
                     GError **error)
{
    FILE *stream = outputs_open(files, path, error);
    if (!stream)
        return FALSE;
    if (size > 0)
        fwrite(data, 1, size, stream);
    return close_stream(files, error);
}

/* Not sooner, since a writer may read more as it goes. */
static gboolean spare_inputs(const outputs *files, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < files->staged->len; i++) {
        const struct output *output = files->staged->pdata[i];
        if (output->temporary)
            g_ptr_array_add(paths, output->path);
    }
    return inputs_check(paths, error);
}

gboolean outputs_commit(outputs *files, GError **error)
{
    if (!close_stream(files, error) || !spare_inputs(files, error))
        return FALSE;
    for (guint i = 0; i < files->staged->len; i++) {
        struct output *output = files->staged->pdata[i];
        if (output->temporary && rename(output->temporary, output->target) != 0)
            return graphs_fail_errno(error, output->path, "write");
        g_clear_pointer(&output->temporary, g_free);
    }
    g_ptr_array_set_size(files->staged, 0);
    return TRUE;
}

gboolean output_write(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(outputs) files = outputs_new();
    return outputs_add(files, path, data, size, error) && outputs_commit(files, error);
}
