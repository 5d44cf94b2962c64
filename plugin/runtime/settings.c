#include "plugin/runtime/settings.h"

#include <fnmatch.h>
#include <string.h>

#include "plugin/record/secrets.h"
#include "plugin/support/files.h"

enum { SETTING_LIMIT = 128, NAME_LIMIT = 128, TEXT_LIMIT = 1024 };

static const char *const wanted[] = {"OMP_*",
                                     "GOMP_*",
                                     "KMP_*",
                                     "*_NUM_THREADS",
                                     "OMPI_MCA_*",
                                     "MPICH_*",
                                     "MPIR_CVAR_*",
                                     "I_MPI_*",
                                     "MV2_*",
                                     "UCX_*",
                                     "FI_*",
                                     "ODDRANK_SAMPLE",
                                     "ODDRANK_WATCH",
                                     "ODDRANK_TOLERANCE",
                                     NULL};

/* Launchers set these anew for each job or rank, and some of them hold keys. */
static const char *const unwanted[] = {"OMPI_MCA_orte_*",
                                       "OMPI_MCA_ess*",
                                       "OMPI_MCA_pmix*",
                                       "OMPI_MCA_initial_wdir",
                                       "OMPI_MCA_shmem_RUNTIME*",
                                       "OMPI_MCA_num_procs",
                                       "OMPI_MCA_cpu_type",
                                       "MPIR_CVAR_CH3_INTERFACE_HOSTNAME",
                                       "I_MPI_HYDRA_*",
                                       "I_MPI_INFO_*",
                                       "OMPI_MCA_prte_*",
                                       "*_URI*",
                                       "*PRECONDITION*",
                                       "*UUID*",
                                       "*AUTH*",
                                       "*CRED*",
                                       "*KEY*",
                                       "*TOKEN*",
                                       "*SECRET*",
                                       "*PASSW*",
                                       NULL};

static bool is_among(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

static record_ref add_without_secrets(const char *text, size_t size, enum region_priority priority)
{
    char copy[TEXT_LIMIT];
    return region_add_text(copy, secrets_hide(copy, sizeof copy, text, size), priority);
}

void settings_note_environment(void)
{
    static struct region_table table = {RECORD_SETTINGS, sizeof(struct record_setting), REGION_BULK,
                                        0};
    static struct record_setting *entries[SETTING_LIMIT];
    size_t count = 0;
    for (char **variable = environ; variable && *variable && count < SETTING_LIMIT; variable++) {
        char name[NAME_LIMIT] = "";
        size_t length = strcspn(*variable, "=");
        memcpy(name, *variable, MINIMUM(length, sizeof name - 1));
        if (!is_among(name, wanted) || is_among(name, unwanted) ||
            secrets_is_name(name, strlen(name)))
            continue;
        record_ref text = add_without_secrets(*variable, strlen(*variable), REGION_BULK);
        if (text && (entries[count] || (entries[count] = region_add(&table))))
            region_publish(entries[count++], text);
    }
    for (; count < SETTING_LIMIT && entries[count]; count++)
        region_publish(entries[count], 0);
}

void settings_note_command(void)
{
    char command[TEXT_LIMIT];
    size_t size = file_read_start("/proc/self/cmdline", command, sizeof command);
    record_header->command = add_without_secrets(command, size, REGION_ESSENTIAL);
}

void settings_note_sampling(enum record_sampling_kind kind, uint64_t period)
{
    record_header->sampling.period = period;
    record_header->sampling.weight = 0;
    STORE(record_header->sampling.kind, kind);
}
