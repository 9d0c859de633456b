// SPDX-License-Identifier: GPL-2.0-only
/* An untrusted ELF file, through libelf. */
#include <endian.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "elf/image.h"

/* A sparse file can claim any size. */
#define MAX_READ	(1ULL << 30)
#define MAX_SEGMENTS	1024
#define MAX_NOTES	65536
/* ELFCOMPRESS_ZSTD, which older headers lack */
#define COMPRESSED_BY_ZSTD 2

static const struct kstrobe_bytes no_bytes = { (const uint8_t *)"", (const uint8_t *)"", true };

static void find_build_id(struct kstrobe_image *image, struct kstrobe_bytes notes, size_t align)
{
	const uint8_t *start = notes.at;

	while (kstrobe_bytes_left(&notes) && !image->build_id_size) {
		uint32_t name_size = kstrobe_read_u32(&notes), size = kstrobe_read_u32(&notes);
		uint32_t type = kstrobe_read_u32(&notes);
		struct kstrobe_bytes name = kstrobe_bytes_take(&notes, name_size), id;

		kstrobe_bytes_take(&notes, (start - notes.at) & (align - 1));
		id = kstrobe_bytes_take(&notes, size);
		if (!notes.bad && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(name.at, "GNU", 4)) {
			image->build_id_size = MIN(size, sizeof(image->build_id));
			memcpy(image->build_id, id.at, image->build_id_size);
		}
		kstrobe_bytes_take(&notes, (start - notes.at) & (align - 1));
	}
}

/* In a debug file, only the section headers tell where the notes are. */
static void read_build_id(struct kstrobe_image *image)
{
	struct kstrobe_section section;
	size_t i;

	if (kstrobe_image_find_section(image, ".note.gnu.build-id", &section))
		find_build_id(image, kstrobe_section_bytes(&section), 4);
	for (i = 0; i < image->segments.nr && !image->build_id_size; i++) {
		const GElf_Phdr *notes = &image->segments.at[i];

		if (notes->p_type == PT_NOTE && notes->p_filesz <= MAX_NOTES)
			find_build_id(image,
				      kstrobe_image_bytes(image, notes->p_offset, notes->p_filesz),
				      notes->p_align == 8 ? 8 : 4);
	}
}

static int read_headers(struct kstrobe_image *image)
{
	size_t i, count;

	if (!image->elf || !gelf_getehdr(image->elf, &image->header) ||
	    elf_getphdrnum(image->elf, &count) || count > MAX_SEGMENTS)
		return kstrobe_fail(-EBADMSG, "its ELF header is damaged");
	if (image->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return kstrobe_fail(-EBADMSG, "it is not little-endian");

	for (i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(image->elf, (int)i, &segment))
			return kstrobe_fail(-EBADMSG, "its program headers are damaged");
		if (kstrobe_array_push(&image->segments, segment))
			return -ENOMEM;
	}

	if (elf_getshdrnum(image->elf, &count) || elf_getshdrstrndx(image->elf, &image->names) ||
	    image->names >= count)
		image->names = 0;
	image->bad_sections = !image->names && image->header.e_shoff && image->header.e_shnum;
	read_build_id(image);
	return 0;
}

static int finish_open(struct kstrobe_image *image, struct kstrobe_image **result)
{
	char magic[SELFMAG];
	int error = kstrobe_image_read(image, 0, magic, SELFMAG);

	if (error == -EBADMSG || (!error && memcmp(magic, ELFMAG, SELFMAG) != 0)) {
		error = kstrobe_fail(-ENOEXEC, "it is not an ELF file");
	} else if (!error) {
		image->elf = image->memory ? elf_memory(image->memory, image->size) :
					     elf_begin(image->fd, ELF_C_READ, NULL);
		error = read_headers(image);
	}
	if (error)
		kstrobe_image_close(image);
	else
		*result = image;
	return error;
}

__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

int kstrobe_image_open_fd(int fd, struct kstrobe_image **result)
{
	struct kstrobe_image *image = calloc(1, sizeof(*image));
	struct stat status;

	if (!image) {
		close(fd);
		return kstrobe_no_memory();
	}
	image->fd = fd;
	image->size = fstat(fd, &status) ? 0 : status.st_size;
	return finish_open(image, result);
}

int kstrobe_image_open_memory(void *memory, size_t size, struct kstrobe_image **result)
{
	struct kstrobe_image *image = calloc(1, sizeof(*image));

	if (!image) {
		free(memory);
		return kstrobe_no_memory();
	}
	image->fd = -1;
	image->memory = memory;
	image->size = size;
	return finish_open(image, result);
}

/* The whole file is mapped, and its section headers come last. */
static int open_vdso(struct kstrobe_image **image)
{
	const ElfW(Ehdr) * header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;
	void *copy;

	if (!header)
		return kstrobe_fail(-ENOENT, "this process has no vDSO");
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	copy = malloc(size);
	if (!copy)
		return kstrobe_no_memory();
	return kstrobe_image_open_memory(memcpy(copy, header, size), size, image);
}

int kstrobe_image_open(const char *path, struct kstrobe_image **image)
{
	int fd, error;

	if (!strcmp(path, KSTROBE_VDSO_PATH))
		return open_vdso(image);
	fd = kstrobe_open_regular(path);
	error = fd < 0 ? fd : kstrobe_image_open_fd(fd, image);
	if (!error)
		(*image)->path = strdup(path);
	return error;
}

void kstrobe_image_set_place(struct kstrobe_image *image, const char *path, const char *root)
{
	free(image->path);
	free(image->root);
	image->path = strdup(path);
	image->root = root ? strdup(root) : NULL;
}

void kstrobe_image_let_go(struct kstrobe_image *image)
{
	elf_cntl(image->elf, ELF_C_FDDONE);
	close(image->fd);
	image->fd = -1;
}

void kstrobe_image_close(struct kstrobe_image *image)
{
	if (!image)
		return;
	elf_end(image->elf);
	if (image->fd >= 0)
		close(image->fd);
	free(image->memory);
	free(image->debug_dir);
	free(image->path);
	free(image->root);
	free(image->segments.at);
	free(image);
}

static bool holds(const struct kstrobe_image *image, uint64_t offset, uint64_t size)
{
	return offset <= image->size && size <= image->size - offset && size <= MAX_READ;
}

int kstrobe_image_read(const struct kstrobe_image *image, uint64_t offset, void *to, size_t size)
{
	size_t done = 0;

	if (!holds(image, offset, size))
		return kstrobe_fail(-EBADMSG, "it is cut short");
	if (image->memory) {
		memcpy(to, (const char *)image->memory + offset, size);
		return 0;
	}
	/* A network file system may give less than was asked for. */
	while (done < size) {
		ssize_t got = TEMP_FAILURE_RETRY(pread(image->fd, (char *)to + done, size - done,
						       (off_t)(offset + done)));

		if (got < 0)
			return kstrobe_fail(kstrobe_errno(), "cannot read it: %s", strerror(errno));
		if (!got)
			return kstrobe_fail(-EBADMSG, "it is cut short");
		done += got;
	}
	return 0;
}

struct kstrobe_bytes kstrobe_image_bytes(struct kstrobe_image *image, uint64_t offset,
					 uint64_t size)
{
	Elf_Data *data = NULL;

	if (size && holds(image, offset, size))
		data = elf_getdata_rawchunk(image->elf, (int64_t)offset, size, ELF_T_BYTE);
	return data ? kstrobe_bytes(data->d_buf, data->d_size) : no_bytes;
}

struct kstrobe_bytes kstrobe_image_bytes_at(struct kstrobe_image *image, uint64_t address,
					    uint64_t size)
{
	const GElf_Phdr *segment = kstrobe_image_segment_at(image, address, 0);
	uint64_t skip;

	if (!segment)
		return no_bytes;
	skip = address - segment->p_vaddr;
	return kstrobe_image_bytes(image, segment->p_offset + skip,
				   MIN(size, segment->p_filesz - skip));
}

const GElf_Phdr *kstrobe_image_segment(const struct kstrobe_image *image, uint32_t type)
{
	size_t i;

	for (i = 0; i < image->segments.nr; i++) {
		if (image->segments.at[i].p_type == type)
			return &image->segments.at[i];
	}
	return NULL;
}

const GElf_Phdr *kstrobe_image_segment_at(const struct kstrobe_image *image, uint64_t address,
					  uint32_t flags)
{
	size_t i;

	for (i = 0; i < image->segments.nr; i++) {
		const GElf_Phdr *segment = &image->segments.at[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
		    address >= segment->p_vaddr && address - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return NULL;
}

bool kstrobe_image_code_extent(const struct kstrobe_image *image, uint64_t address, uint64_t size,
			       struct kstrobe_extent *extent)
{
	const GElf_Phdr *segment = kstrobe_image_segment_at(image, address, PF_X);
	/* A frame has 32 bits for an offset, and a table ends with a row past its code. */
	uint64_t limit = MIN(image->size, UINT32_MAX), skip;

	if (!segment || segment->p_offset >= limit)
		return false;
	skip = address - segment->p_vaddr;
	limit = MIN(limit - segment->p_offset, segment->p_filesz);
	if (skip >= limit)
		return false;
	extent->start = segment->p_offset + skip;
	extent->end = extent->start + MIN(size, limit - skip);
	return true;
}

bool kstrobe_image_code_address(const struct kstrobe_image *image, uint32_t offset,
				uint64_t *address)
{
	size_t i;

	for (i = 0; i < image->segments.nr; i++) {
		const GElf_Phdr *segment = &image->segments.at[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    offset >= segment->p_offset && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool kstrobe_image_assume_code(struct kstrobe_image *image)
{
	struct kstrobe_section section = { 0 };
	uint64_t next = 0;
	size_t i;

	while (kstrobe_image_next_section(image, &section)) {
		if (section.header.sh_flags & SHF_EXECINSTR)
			return false;
	}
	if (!image->names)
		return false;
	for (i = 0; i < image->segments.nr; i++) {
		GElf_Phdr *segment = &image->segments.at[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
			segment->p_offset = next;
			segment->p_filesz = segment->p_memsz;
			next += segment->p_memsz;
		}
	}
	image->size = MAX(image->size, next);
	image->lacks_code = true;
	return true;
}

static int add_code(const struct kstrobe_image *image, struct kstrobe_extents *code,
		    uint64_t address, uint64_t size)
{
	struct kstrobe_extent extent;

	if (!size || !kstrobe_image_code_extent(image, address, size, &extent))
		return 0;
	return kstrobe_array_push(code, extent);
}

int kstrobe_image_code(struct kstrobe_image *image, struct kstrobe_extents *code)
{
	struct kstrobe_section section = { 0 };
	size_t i, kept = 0;
	bool by_segment;

	while (kstrobe_image_next_section(image, &section)) {
		if (section.header.sh_flags & SHF_EXECINSTR &&
		    add_code(image, code, section.header.sh_addr, section.header.sh_size))
			return -ENOMEM;
	}
	by_segment = !code->nr;
	for (i = 0; by_segment && i < image->segments.nr; i++) {
		const GElf_Phdr *segment = &image->segments.at[i];

		if (segment->p_type == PT_LOAD &&
		    add_code(image, code, segment->p_vaddr, segment->p_filesz))
			return -ENOMEM;
	}

	if (kstrobe_array_sort_by_start(code))
		return -ENOMEM;
	for (i = 0; i < code->nr; i++) {
		if (!kept || code->at[i].start >= code->at[kept - 1].end)
			code->at[kept++] = code->at[i];
	}
	code->nr = kept;
	return 0;
}

bool kstrobe_image_next_section(struct kstrobe_image *image, struct kstrobe_section *section)
{
	while (image->names) {
		section->handle = elf_nextscn(image->elf, section->handle);
		if (!section->handle)
			break;
		if (!gelf_getshdr(section->handle, &section->header) ||
		    section->header.sh_type == SHT_NOBITS)
			continue;
		section->name = elf_strptr(image->elf, image->names, section->header.sh_name) ?: "";
		return true;
	}
	return false;
}

static bool is_gnu_compressed(const struct kstrobe_section *section)
{
	return kstrobe_starts_with(section->name, ".zdebug_");
}

bool kstrobe_image_find_section(struct kstrobe_image *image, const char *name,
				struct kstrobe_section *section)
{
	*section = (struct kstrobe_section) { 0 };
	while (kstrobe_image_next_section(image, section)) {
		if (!strcmp(section->name, name) ||
		    (is_gnu_compressed(section) && !strcmp(section->name + 2, name + 1)))
			return true;
	}
	return false;
}

/* Such a section starts with "ZLIB" and its size, big-endian, until it has been decompressed. */
static bool decompress_gnu(Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	uint64_t size;

	if (!data || !data->d_buf || data->d_size < 12 || memcmp(data->d_buf, "ZLIB", 4) != 0)
		return true;
	memcpy(&size, (const char *)data->d_buf + 4, sizeof(size));
	return be64toh(size) <= MAX_READ && elf_compress_gnu(section, 0, 0) >= 0;
}

int kstrobe_section_check(const struct kstrobe_section *section)
{
	GElf_Shdr header;
	GElf_Chdr packed = { 0 };

	if (!gelf_getshdr(section->handle, &header) || !(header.sh_flags & SHF_COMPRESSED))
		return 0;
	if (gelf_getchdr(section->handle, &packed) && packed.ch_size <= MAX_READ &&
	    elf_compress(section->handle, 0, 0) >= 0)
		return 0;
	if (packed.ch_type == COMPRESSED_BY_ZSTD && packed.ch_size <= MAX_READ)
		return kstrobe_fail(-ENOTSUP, "its %s is compressed with zstd, %s; %s", section->name,
				    "which this libelf cannot read",
				    "run objcopy --compress-debug-sections=zlib on it");
	return kstrobe_fail(-ENOTSUP, "its %s is damaged, or larger than 1 GiB", section->name);
}

struct kstrobe_bytes kstrobe_section_bytes(const struct kstrobe_section *section)
{
	Elf_Data *data;
	GElf_Shdr header;

	if (!gelf_getshdr(section->handle, &header) || header.sh_size > MAX_READ ||
	    kstrobe_section_check(section) ||
	    (is_gnu_compressed(section) && !decompress_gnu(section->handle)))
		return no_bytes;
	data = elf_getdata(section->handle, NULL);
	return data ? kstrobe_bytes(data->d_buf, data->d_size) : no_bytes;
}
