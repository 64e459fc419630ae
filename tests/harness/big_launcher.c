/* Runs a command from a process with 512 MiB resident, which ru_maxrss would hand down. */
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv) {
    void *ballast = mmap(NULL, 512 << 20, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (argc > 1 && ballast != MAP_FAILED)
        execvp(argv[1], argv + 1);
    return 127;
}
