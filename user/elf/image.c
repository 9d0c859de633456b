// SPDX-License-Identifier: GPL-2.0-only
/* An untrusted ELF file, through libelf. */
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "elf/image.h"
#include "elf/section.h"
#include "os/files.h"

#define MAX_SEGMENTS	1024
#define MAX_NOTES_SIZE	65536

static void find_build_id(struct kstrobe_image *image, Elf_Data *notes)
{
	size_t next = 0, name_at, id_at;
	GElf_Nhdr note;

	while (notes && !image->build_id_size) {
		const char *bytes = notes->d_buf;

		next = gelf_getnote(notes, next, &note, &name_at, &id_at);
		if (!next)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			image->build_id_size = MIN(note.n_descsz, sizeof(image->build_id));
			memcpy(image->build_id, bytes + id_at, image->build_id_size);
		}
	}
}

/* In a debug file, only the section headers tell where the notes are. */
static void read_build_id(struct kstrobe_image *image)
{
	struct kstrobe_section section;
	size_t i;

	if (kstrobe_image_find_section(image, ".note.gnu.build-id", &section))
		find_build_id(image, kstrobe_section_data(&section));
	for (i = 0; i < image->segments.nr && !image->build_id_size; i++) {
		const GElf_Phdr *notes = &image->segments.at[i];
		Elf_Type type = notes->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR;

		if (notes->p_type != PT_NOTE || notes->p_filesz > MAX_NOTES_SIZE)
			continue;
		find_build_id(image,
			      kstrobe_image_data(image, notes->p_offset, notes->p_filesz, type));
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

	if (elf_getshdrnum(image->elf, &count) ||
	    elf_getshdrstrndx(image->elf, &image->section_names) || image->section_names >= count)
		image->section_names = 0;
	image->bad_sections = !image->section_names && image->header.e_shoff &&
			      image->header.e_shnum;
	read_build_id(image);
	return 0;
}

static int begin_elf(struct kstrobe_image *image)
{
	char magic[SELFMAG];
	int error = kstrobe_image_read(image, 0, magic, SELFMAG);

	if (error == -EBADMSG || (!error && memcmp(magic, ELFMAG, SELFMAG) != 0))
		return kstrobe_fail(-ENOEXEC, "it is not an ELF file");
	if (error)
		return error;
	if (image->memory)
		image->elf = elf_memory(image->memory, image->size);
	else
		image->elf = elf_begin(image->fd, ELF_C_READ, NULL);
	return read_headers(image);
}

/* libelf hides a read that fails, and the module's proxy of a file that has gone then has no size. */
static bool has_changed_size(const struct kstrobe_image *image)
{
	struct stat status;

	return image->fd >= 0 && !fstat(image->fd, &status) && (uint64_t)status.st_size != image->size;
}

static int finish_open(struct kstrobe_image *image, struct kstrobe_image **result)
{
	int error = begin_elf(image);

	if (error != -ENOEXEC && has_changed_size(image))
		error = kstrobe_fail(-ESTALE, "it was rewritten or removed while it was being read");
	if (error) {
		kstrobe_image_close(image);
		return error;
	}
	*result = image;
	return 0;
}

/* elf_version() writes libelf's only global state, so it is called before there are threads. */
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

/* libelf gets made-up headers, which lie after the code so that its offsets stay as they are. */
int kstrobe_image_open_arm_page(int fd, uint32_t address, struct kstrobe_image **result)
{
	struct kstrobe_image *image = calloc(1, sizeof(*image));
	struct page {
		uint8_t code[KSTROBE_ARM_PAGE_SIZE];
		Elf32_Ehdr header;
		Elf32_Phdr segment;
	} *page = malloc(sizeof(*page));
	int error;

	if (!image || !page) {
		free(image);
		free(page);
		close(fd);
		return kstrobe_no_memory();
	}
	page->header = (Elf32_Ehdr) {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN, .e_machine = EM_ARM, .e_version = EV_CURRENT, .e_ehsize = sizeof(Elf32_Ehdr),
		.e_phoff = sizeof(Elf32_Ehdr), .e_phentsize = sizeof(Elf32_Phdr), .e_phnum = 1,
	};
	page->segment = (Elf32_Phdr) {
		.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = address,
		.p_filesz = sizeof(page->code), .p_memsz = sizeof(page->code),
	};
	*image = (struct kstrobe_image) { .fd = fd, .size = sizeof(page->code) };
	error = kstrobe_image_read(image, 0, page->code, sizeof(page->code));
	image->memory = page;
	image->elf = elf_memory((char *)&page->header, sizeof(*page) - sizeof(page->code));
	if (!error)
		error = read_headers(image);
	if (error)
		kstrobe_image_close(image);
	else
		*result = image;
	return error;
}

/* The kernel maps all of the vDSO's file, and the section headers are the last thing in it. */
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
	if (fd < 0)
		return fd;
	error = kstrobe_image_open_fd(fd, image);
	if (error)
		return error;
	kstrobe_image_set_path(*image, path, NULL);
	return 0;
}

void kstrobe_image_set_path(struct kstrobe_image *image, const char *path, const char *root)
{
	free(image->path);
	free(image->root);
	image->path = strdup(path);
	image->root = root ? strdup(root) : NULL;
}

void kstrobe_image_close_fd(struct kstrobe_image *image)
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

const GElf_Phdr *kstrobe_image_segment(const struct kstrobe_image *image, uint32_t type)
{
	size_t i;

	for (i = 0; i < image->segments.nr; i++) {
		if (image->segments.at[i].p_type == type)
			return &image->segments.at[i];
	}
	return NULL;
}

static bool can_read(const struct kstrobe_image *image, uint64_t offset, uint64_t size)
{
	return offset <= image->size && size <= image->size - offset && size <= KSTROBE_MAX_READ;
}

int kstrobe_image_read(const struct kstrobe_image *image, uint64_t offset, void *to, size_t size)
{
	size_t done = 0;

	if (!can_read(image, offset, size))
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

Elf_Data *kstrobe_image_data(struct kstrobe_image *image, uint64_t offset, uint64_t size,
			     Elf_Type type)
{
	if (!size || !can_read(image, offset, size))
		return NULL;
	return elf_getdata_rawchunk(image->elf, (int64_t)offset, size, type);
}

Elf_Data *kstrobe_image_data_at(struct kstrobe_image *image, uint64_t address, uint64_t size,
				Elf_Type type)
{
	uint64_t offset, rest;
	const GElf_Phdr *segment = kstrobe_segments_to_offset(&image->segments, address, 0,
							      &offset);

	if (!segment)
		return NULL;
	rest = segment->p_filesz - (offset - segment->p_offset);
	return kstrobe_image_data(image, offset, MIN(size, rest), type);
}

struct kstrobe_bytes kstrobe_data_bytes(const Elf_Data *data)
{
	struct kstrobe_bytes nothing = kstrobe_bytes(NULL, 0);

	if (data)
		return kstrobe_bytes(data->d_buf, data->d_size);
	nothing.bad = true;
	return nothing;
}

bool kstrobe_image_code_extent(const struct kstrobe_image *image, uint64_t address, uint64_t size,
			       struct kstrobe_extent *extent)
{
	/* A frame has 32 bits for an offset, and a table ends with a row past its code. */
	uint64_t offset, rest, limit = MIN(image->size, UINT32_MAX);
	const GElf_Phdr *segment = kstrobe_segments_to_offset(&image->segments, address, PF_X,
							      &offset);

	if (!segment || offset < segment->p_offset || offset >= limit)
		return false;
	rest = MIN(limit - offset, segment->p_filesz - (offset - segment->p_offset));
	extent->start = offset;
	extent->end = offset + MIN(size, rest);
	return true;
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
	if (!image->section_names)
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
