#include <process.h>
#include <stdlib.h>

#include "base/os_thread.h"
#include "base/os_windows.h"

// Deeply nested HLO needs more than the default.
enum { STACK_BYTES = 4 << 20 };

struct Thread {
  HANDLE handle;
  void (*run)(void *);
  void *argument;
};

static unsigned __stdcall enter(void *argument) {
  const Thread *thread = argument;
  thread->run(thread->argument);
  return 0;
}

Thread *thread_start(void (*run)(void *), void *argument) {
  Thread *thread = malloc(sizeof *thread);
  if (!thread) return NULL;
  *thread = (Thread){.run = run, .argument = argument};
  thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, enter, thread,
                                          STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  if (thread->handle) return thread;
  free(thread);
  return NULL;
}

void thread_join(Thread *thread) {
  WaitForSingleObject(thread->handle, INFINITE);
  CloseHandle(thread->handle);
  free(thread);
}

void thread_yield(void) { (void)SwitchToThread(); }

// Sleep() waits for the next tick of the system's clock, which can be 16 ms away.
void thread_sleep_us(unsigned microseconds) {
  HANDLE timer =
      CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
  const LARGE_INTEGER from_now = {.QuadPart = -10 * (LONGLONG)microseconds};
  if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE)) {
    WaitForSingleObject(timer, INFINITE);
  } else {
    Sleep(1 + microseconds / 1000);
  }
  if (timer) CloseHandle(timer);
}

size_t os_core_count(void) {
  const DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  return count ? count : 1;
}

uint32_t os_process_id(void) { return GetCurrentProcessId(); }

int64_t os_now_us(void) {
  LARGE_INTEGER ticks;
  LARGE_INTEGER per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return ticks.QuadPart / per_second.QuadPart * 1000000 +
         ticks.QuadPart % per_second.QuadPart * 1000000 / per_second.QuadPart;
}
