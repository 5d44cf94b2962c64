#include "graphs/symbols/machine_code.h"

#include "config.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "graphs/symbols/unwind_table.h"

#ifdef HAVE_WATCH
#include <Zydis/Zydis.h>
#define HAS_DECODER true
#else
#define HAS_DECODER false
#endif

struct section {
    uint64_t start, size;
    const uint8_t *bytes;
    bool has_stubs;
};

struct import {
    const char *symbol;
    uint64_t address; /* 0 unless this binary defines it too */
};

struct machine_code {
    int descriptor;
    Elf *elf;
    binary *names;
    GArray *sections;
    spans *symbols, *unwound; /* the values are starts */
    GHashTable *imports;      /* by slot */
};

/* The compiler moves the rare branches of `name` to `name.cold`, which may come first. Static
 * functions of several files may share a name, and each follows its file's symbol. */
static void read_symbols(machine_code *code, Elf_Data *data, const GElf_Shdr *header)
{
    g_autoptr(GHashTable) starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GElf_Sym symbol;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0, file = 0; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(code->elf, header->sh_link, symbol.st_name);
            file += GELF_ST_TYPE(symbol.st_info) == STT_FILE;
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || !name)
                continue;
            const char *cold = strstr(name, ".cold");
            if (pass != (cold != NULL))
                continue;
            g_autofree char *anywhere =
                g_strndup(name, cold ? (size_t)(cold - name) : strlen(name));
            g_autofree char *in_file = g_strdup_printf("%d %s", file, anywhere);
            void *whole = NULL;
            if (!cold) {
                g_hash_table_insert(starts, g_steal_pointer(&anywhere), KEY(symbol.st_value));
                g_hash_table_insert(starts, g_steal_pointer(&in_file), KEY(symbol.st_value));
            } else if (!(whole = g_hash_table_lookup(starts, in_file))) {
                whole = g_hash_table_lookup(starts, anywhere);
            }
            spans_add(code->symbols, symbol.st_value, symbol.st_value + symbol.st_size, 0,
                      whole ? GPOINTER_TO_SIZE(whole) : symbol.st_value);
        }
    }
}

static void read_imports(machine_code *code, Elf_Data *data, const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(code->elf, header->sh_link);
    GElf_Shdr table_header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &table_header))
        return;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        unsigned type = GELF_R_TYPE(relocation.r_info);
        if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
            !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        struct import *import = g_new(struct import, 1);
        *import = (struct import){elf_strptr(code->elf, table_header.sh_link, symbol.st_name),
                                  symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value};
        g_hash_table_insert(code->imports, GSIZE_TO_POINTER(relocation.r_offset), import);
    }
}

static void read_sections(machine_code *code)
{
    size_t names = 0;
    elf_getshdrstrndx(code->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(code->elf, each));) {
        Elf_Data *data = elf_getdata(each, NULL);
        if (!gelf_getshdr(each, &header) || !data || !data->d_buf)
            continue;
        const char *name = elf_strptr(code->elf, names, header.sh_name);
        struct section section = {header.sh_addr, data->d_size, data->d_buf,
                                  name && g_str_has_prefix(name, ".plt")};
        if (header.sh_flags & SHF_EXECINSTR)
            g_array_append_val(code->sections, section);
        else if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            read_symbols(code, data, &header);
        else if (header.sh_type == SHT_RELA)
            read_imports(code, data, &header);
    }
}

bool machine_code_has_decoder(void)
{
    return HAS_DECODER;
}

machine_code *machine_code_new(int descriptor, binary *names)
{
    elf_version(EV_CURRENT);
    machine_code *code = g_new(machine_code, 1);
    *code = (machine_code){.descriptor = descriptor,
                           .elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL),
                           .names = names,
                           .sections = g_array_new(FALSE, FALSE, sizeof(struct section)),
                           .symbols = spans_new(),
                           .imports = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    code->unwound = unwind_table_read(code->elf);
    read_sections(code);
    return code;
}

void machine_code_free(machine_code *code)
{
    if (!code)
        return;
    g_hash_table_unref(code->imports);
    spans_free(code->symbols);
    spans_free(code->unwound);
    g_array_unref(code->sections);
    binary_free(code->names);
    elf_end(code->elf);
    close(code->descriptor);
    g_free(code);
}

static const struct section *section_at(const machine_code *code, uint64_t address)
{
    for (guint i = 0; i < code->sections->len; i++) {
        const struct section *section = &g_array_index(code->sections, struct section, i);
        if (address - section->start < section->size)
            return section;
    }
    return NULL;
}

#ifdef HAVE_WATCH
static enum step_kind kind_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return STEP_CALL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return STEP_JUMP;
    case ZYDIS_CATEGORY_COND_BR:
        return STEP_BRANCH;
    case ZYDIS_CATEGORY_RET:
        return STEP_STOP;
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
        return STEP_PADDING;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_UD2 ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_HLT
                   ? STEP_STOP
                   : STEP_PLAIN;
    }
}

static void append_text(GString *text, const ZydisDecodedInstruction *instruction,
                        const ZydisDecodedOperand *operands, uint64_t address)
{
    char buffer[256];
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              ZYDIS_PADDING_DISABLED);
    if (ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, instruction, operands,
                                                     instruction->operand_count_visible, buffer,
                                                     sizeof buffer, address, NULL)))
        g_string_append(text, buffer);
}

static void decode(const uint8_t *bytes, size_t size, struct step *step, GString *text)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &instruction, operands)))
        return;
    step->next = step->address + instruction.length;
    step->kind = kind_of(&instruction);
    ZyanU64 place;
    if (step->kind >= STEP_CALL && step->kind <= STEP_BRANCH && instruction.operand_count &&
        ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, operands, step->address, &place)))
        *(operands->type == ZYDIS_OPERAND_TYPE_MEMORY ? &step->slot : &step->target) = place;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_LEA &&
        ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, operands + 1, step->address, &place)))
        step->constant = place;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        step->constant = operands[1].imm.value.u;
    if (text)
        append_text(text, &instruction, operands, step->address);
}
#else
#define decode(bytes, size, step, text) ((void)(text))
#endif

bool machine_code_decode(const machine_code *code, uint64_t address, struct step *step,
                         GString *text)
{
    const struct section *section = section_at(code, address);
    if (!section)
        return false;
    *step = (struct step){.address = address, .next = address + 1, .kind = STEP_STOP};
    decode(section->bytes + (address - section->start), section->start + section->size - address,
           step, text);
    return step->next > address;
}

uint64_t machine_code_seek(const machine_code *code, uint64_t address)
{
    uint64_t first = 0;
    for (guint i = 0; i < code->sections->len; i++) {
        const struct section *section = &g_array_index(code->sections, struct section, i);
        uint64_t from = MAX(address, section->start);
        if (!section->has_stubs && from - section->start < section->size &&
            (!first || from < first))
            first = from;
    }
    return first;
}

uint64_t machine_code_function(const machine_code *code, uint64_t address)
{
    uint64_t start;
    return spans_find(code->symbols, address, &start) || spans_find(code->unwound, address, &start)
               ? start
               : 0;
}

uint64_t machine_code_resolve(const machine_code *code, const struct step *step,
                              const char **symbol)
{
    *symbol = NULL;
    struct step stub = *step;
    const struct section *section = step->target ? section_at(code, step->target) : NULL;
    if (section && !section->has_stubs)
        return step->target;
    /* A stub may start with an endbr64. */
    if (section && machine_code_decode(code, step->target, &stub, NULL) && !stub.slot)
        machine_code_decode(code, stub.next, &stub, NULL);
    const struct import *import = g_hash_table_lookup(code->imports, GSIZE_TO_POINTER(stub.slot));
    if (import && !import->address)
        *symbol = import->symbol;
    return import ? import->address : 0;
}

GArray *machine_code_describe(const machine_code *code, uint64_t address)
{
    return code->names ? binary_describe(code->names, address) : places_new();
}
