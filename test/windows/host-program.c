// Stands in under Wine for Git Bash's programs: as bash.exe it runs Linux's bash, and so on for each name that it is copied to.
// Wine's pipes do not reach Linux programs, so the three streams go through sockets on loopback.
#include <winsock2.h>
#include <windows.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define START "exec 0</dev/tcp/127.0.0.1/$0 1>/dev/tcp/127.0.0.1/$0 2>/dev/tcp/127.0.0.1/$0; cd \"$1\" && shift && exec env -i \"$@\""

static SOCKET listener, streams[3];
static HANDLE outputs[2];

static char *utf8(const wchar_t *wide) {
  int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *text = malloc(size);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  return text;
}

// Z: is Linux's root. A path in a script is taken to end at a quote or an operator.
static char *withLinuxPaths(const wchar_t *wide) {
  char *text = utf8(wide), *to = text, previous = ' ';
  int inPath = 0;
  for (const char *from = text; *from; from++) {
    if (!isalnum((unsigned char)previous) && from[0] == 'Z' && from[1] == ':' && (from[2] == '\\' || from[2] == '/')) inPath = 1, from += 2;
    if (strchr("'\"\n;|&<>", *from)) inPath = 0;
    *to++ = previous = inPath && *from == '\\' ? '/' : *from;
  }
  *to = 0;
  return text;
}

static DWORD WINAPI passOutput(void *which) {
  char bytes[65536];
  DWORD written;
  HANDLE to = GetStdHandle(which == &streams[1] ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  for (int size; (size = recv(*(SOCKET *)which, bytes, sizeof bytes, 0)) > 0;) WriteFile(to, bytes, size, &written, NULL);
  return 0;
}

static DWORD WINAPI passInput(void *unused) {
  char bytes[65536];
  for (DWORD size; ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &size, NULL) && size;) send(streams[0], bytes, size, 0);
  return shutdown(streams[0], SD_SEND);
}

static DWORD WINAPI connectStreams(void *unused) {
  for (int i = 0; i < 3; i++) streams[i] = accept(listener, NULL, NULL);
  CreateThread(NULL, 0, passInput, NULL, 0, NULL);
  for (int i = 0; i < 2; i++) outputs[i] = CreateThread(NULL, 0, passOutput, &streams[i + 1], 0, NULL);
  return WaitForMultipleObjects(2, outputs, TRUE, INFINITE);
}

int wmain(int count, wchar_t **words, wchar_t **variables) {
  WSADATA unused;
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = 0x0100007f};
  int size = sizeof address, total = count + 16, at = 0;
  WSAStartup(MAKEWORD(2, 2), &unused);
  listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (void *)&address, size) || listen(listener, 3) || getsockname(listener, (void *)&address, &size)) return 126;

  char port[8];
  wchar_t folder[4096], self[4096];
  sprintf(port, "%d", ntohs(address.sin_port));
  GetCurrentDirectoryW(4096, folder);
  GetModuleFileNameW(NULL, self, 4096);
  *wcsrchr(self, '.') = 0;

  for (wchar_t **variable = variables; *variable; variable++) total++;
  char **command = calloc(total, sizeof *command);
  char *start[] = {"/bin/bash", "--norc", "-c", START, port, withLinuxPaths(folder)};
  for (int i = 0; i < 6; i++) command[at++] = start[i];
  for (; *variables; variables++)
    if (**variables != '=' && _wcsnicmp(*variables, L"WINE", 4)) command[at++] = withLinuxPaths(*variables);
  command[at++] = "PATH=" LINUX_PATH;
  // With a socket for its input, a first bash would take itself for a remote shell and read .bashrc.
  command[at++] = "SHLVL=1";
  command[at++] = utf8(wcsrchr(self, '\\') + 1);
  for (int i = 1; i < count; i++) command[at++] = withLinuxPaths(words[i]);

  HANDLE passing = CreateThread(NULL, 0, connectStreams, NULL, 0, NULL);
  LONG(WINAPI * spawn)(char **, int) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  LONG status = spawn(command, TRUE);
  WaitForSingleObject(passing, INFINITE);
  ExitProcess(status);
}
