// What each operating system provides for threads. Others use parallel.h and lazy.h.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Thread Thread;

// NULL if the system has no thread to give.
Thread *thread_start(void (*run)(void *), void *argument);
void thread_join(Thread *thread);

void thread_yield(void);
void thread_sleep_us(unsigned microseconds);
size_t os_core_count(void);

// Never 0. It tells a forked child from its parent.
uint32_t os_process_id(void);

// Of a clock that never goes back.
int64_t os_now_us(void);
