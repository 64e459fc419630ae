#include "own_code.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((no_sanitize("address", "thread", "undefined"))) static int
copy_code(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    size_t page = (size_t)getpagesize();
    for (int i = 0; object->dlpi_addr != getauxval(AT_SYSINFO_EHDR) && i < object->dlpi_phnum;
         i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t address = object->dlpi_addr + segment->p_vaddr;
        char *start = (char *)(address - address % page);
        size_t bytes = address % page + segment->p_filesz;
        if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X) ||
            mprotect(start, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
            continue;
        for (volatile char *byte = start; byte < start + bytes; byte += page)
            *byte = *byte;
        mprotect(start, bytes, PROT_READ | PROT_EXEC);
    }
    return 0;
}

void own_code_take(void) {
    dl_iterate_phdr(copy_code, NULL);
}
