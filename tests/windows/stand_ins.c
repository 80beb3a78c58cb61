/* Stand-ins for what Wine lacks, and for the programs on a user's desk. A macro picks one. */
#include <stdio.h>
#include <windows.h>

#if defined(BCRYPTPRIMITIVES)
/* Rust draws its random numbers from this library, which Wine 8 does not have. */
BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T length) {
    return SystemFunction036(buffer, (ULONG)length);
}

#elif defined(EXCEL)
/* Holds a file as Excel does, so that others may only read it, until its input ends. */
int wmain(int count, wchar_t **arguments) {
    HANDLE file = CreateFileW(arguments[1], GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    puts(file == INVALID_HANDLE_VALUE ? "failed" : "held");
    fflush(stdout);
    return getchar() != EOF;
}

#elif defined(BROWSER)
/* Notes the address that it is asked to open. */
int wmain(int count, wchar_t **arguments) {
    FILE *note = fopen("C:\\address.part", "w");
    fprintf(note, "%ls", arguments[1]);
    fclose(note);
    return rename("C:\\address.part", "C:\\address.txt");
}
#endif
