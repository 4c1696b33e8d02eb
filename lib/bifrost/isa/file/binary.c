// The ELF wrapping of a .bi file: a header, the sections below, and their table. e_flags holds a checksum.
#include "bifrost/isa/binary.h"
#include "bifrost/isa/clause.h"
#include "bifrost/isa/file/note.h"
#include "support/numbers.h"

#include <elf.h>
#include <string.h>

enum section { SECTION_NULL, SECTION_NOTE, SECTION_CODE, SECTION_CONSTANTS, SECTION_GLOBALS, SECTION_NAMES, SECTIONS };

static const struct {
    const char *name;
    uint32_t type, flags, alignment;
} section_kinds[SECTIONS] = {
    {"", SHT_NULL, 0, 0},
    {".note.aclc", SHT_NOTE, 0, 4},
    {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, BI_MAX_CLAUSE_SIZE},
    {".rodata", SHT_PROGBITS, SHF_ALLOC, 16},
    {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 16},
    {".shstrtab", SHT_STRTAB, 0, 1},
};

struct note_header {
    Elf32_Nhdr sizes;
    char owner[8];
};
static const struct note_header our_note = {{.n_namesz = sizeof "aclc", .n_type = 0x4942}, "aclc"};
static const unsigned char identity[EI_NIDENT] = {ELFMAG0,    ELFMAG1,     ELFMAG2,   ELFMAG3,
                                                  ELFCLASS32, ELFDATA2LSB, EV_CURRENT};

// FNV-1a of every byte but the checksum's own.
static uint32_t checksum(const uint8_t *file, size_t size)
{
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < size; i++)
        if (i - offsetof(Elf32_Ehdr, e_flags) >= sizeof hash)
            hash = (hash ^ file[i]) * 0x01000193;
    return hash;
}

void bi_seal_binary(uint8_t *file, size_t size)
{
    uint32_t sum = checksum(file, size);
    if (size >= sizeof(Elf32_Ehdr))
        memcpy(file + offsetof(Elf32_Ehdr, e_flags), &sum, sizeof sum);
}

static void pad_to(struct bytes *file, size_t alignment)
{
    bytes_extend(file, align_up(file->size, alignment) - file->size);
}

static void write_note(const struct bi_binary *binary, struct bytes *file)
{
    size_t start = file->size;
    struct note_header header = our_note;
    bytes_extend(file, sizeof header);
    bi_write_note(binary, file);
    header.sizes.n_descsz = (uint32_t)(file->size - start - sizeof header);
    memcpy(file->data + start, &header, sizeof header);
}

static void write_data(struct bi_data data, struct bytes *file)
{
    if (data.size)
        bytes_append(file, data.bytes, data.size);
}

static void write_section(const struct bi_binary *binary, enum section section, struct bytes *file)
{
    switch (section) {
    case SECTION_NOTE: write_note(binary, file); break;
    case SECTION_CODE:
        vector_for_each (kernel, &binary->kernels) {
            bytes_append(file, kernel->code, kernel->code_size);
            pad_to(file, BI_MAX_CLAUSE_SIZE);
        }
        break;
    case SECTION_CONSTANTS: write_data(binary->constant_data, file); break;
    case SECTION_GLOBALS: write_data(binary->global_data, file); break;
    default:
        for (unsigned i = 0; i < SECTIONS; i++)
            bytes_append(file, section_kinds[i].name, strlen(section_kinds[i].name) + 1);
    }
}

void bi_write_binary(const struct bi_binary *binary, struct bytes *file)
{
    Elf32_Shdr sections[SECTIONS] = {0};
    bytes_extend(file, sizeof(Elf32_Ehdr));
    for (unsigned i = 1; i < SECTIONS; i++) {
        pad_to(file, section_kinds[i].alignment);
        sections[i] = (Elf32_Shdr){.sh_name = sections[i - 1].sh_name + (uint32_t)strlen(section_kinds[i - 1].name) + 1,
                                   .sh_type = section_kinds[i].type,
                                   .sh_flags = section_kinds[i].flags,
                                   .sh_offset = (uint32_t)file->size,
                                   .sh_addralign = section_kinds[i].alignment};
        write_section(binary, i, file);
        sections[i].sh_size = (uint32_t)file->size - sections[i].sh_offset;
    }
    pad_to(file, 4);
    Elf32_Ehdr header = {.e_type = ET_REL,
                         .e_machine = EM_NONE,
                         .e_version = EV_CURRENT,
                         .e_shoff = (uint32_t)file->size,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof sections[0],
                         .e_shnum = SECTIONS,
                         .e_shstrndx = SECTION_NAMES};
    memcpy(header.e_ident, identity, sizeof identity);
    bytes_append(file, sections, sizeof sections);
    memcpy(file->data, &header, sizeof header);
    bi_seal_binary(file->data, file->size);
}

// In every version the note follows the ELF header and starts with the version, so any release can name it.
static bool read_version(const uint8_t *file, size_t size, uint32_t *version)
{
    struct note_header header;
    if (size < sizeof(Elf32_Ehdr) + sizeof header + sizeof *version || memcmp(file, identity, sizeof identity) != 0)
        return false;
    memcpy(&header, file + sizeof(Elf32_Ehdr), sizeof header);
    memcpy(version, file + sizeof(Elf32_Ehdr) + sizeof header, sizeof *version);
    header.sizes.n_descsz = 0;
    return !memcmp(&header, &our_note, sizeof header);
}

static const char *find_sections(const uint8_t *file, size_t size, struct bi_data contents[SECTIONS])
{
    Elf32_Ehdr header;
    Elf32_Shdr sections[SECTIONS];
    memcpy(&header, file, sizeof header);
    if ((uint64_t)header.e_shoff + sizeof sections > size)
        return "it is cut short";
    if (header.e_flags != checksum(file, size))
        return "its checksum is wrong";
    memcpy(sections, file + header.e_shoff, sizeof sections);
    for (unsigned i = 0; i < SECTIONS; i++) {
        if ((uint64_t)sections[i].sh_offset + sections[i].sh_size > size)
            return "a section lies outside it";
        contents[i] = (struct bi_data){file + sections[i].sh_offset, sections[i].sh_size};
    }
    return contents[SECTION_NOTE].size < sizeof(struct note_header) ? "its note ends early" : NULL;
}

static const char *find_code(struct bi_binary *binary, struct bi_data code)
{
    uint64_t offset = 0;
    vector_for_each (kernel, &binary->kernels) {
        if (!kernel->code_size || kernel->code_size > BI_MAX_CODE_SIZE || offset + kernel->code_size > code.size)
            return "a kernel's code is missing or too large";
        // Code that fits in 32 registers runs as well on a GPU that always has 64.
        if (!binary->gpu->has_32_register_mode)
            kernel->register_count = BI_REGISTER_COUNT;
        kernel->code = code.bytes + offset;
        offset = align_up(offset + kernel->code_size, BI_MAX_CLAUSE_SIZE);
    }
    return NULL;
}

static const char *read_contents(struct arena *arena, const uint8_t *file, size_t size, struct bi_binary *binary)
{
    struct bi_data sections[SECTIONS];
    const char *error = find_sections(arena_copy(arena, file, size), size, sections);
    if (!error)
        error = bi_read_note(arena, sections[SECTION_NOTE].bytes + sizeof(struct note_header),
                             sections[SECTION_NOTE].size - sizeof(struct note_header), binary);
    if (error)
        return error;
    binary->constant_data = sections[SECTION_CONSTANTS];
    binary->global_data = sections[SECTION_GLOBALS];
    return find_code(binary, sections[SECTION_CODE]);
}

bool bi_read_binary(struct arena *arena, const uint8_t *file, size_t size, const char *name, struct bi_binary *binary,
                    struct diagnostics *diagnostics)
{
    uint32_t version;
    if (!read_version(file, size, &version) || !version)
        return report_error(diagnostics, "%s is not a .bi file, or its start is damaged", name);
    if (version > BI_FORMAT_VERSION)
        return report_error(diagnostics, "%s has .bi format version %u, but this release reads only up to %u", name,
                            version, BI_FORMAT_VERSION);
    const char *error = read_contents(arena, file, size, binary);
    return !error || report_error(diagnostics, "%s is damaged: %s", name, error);
}
