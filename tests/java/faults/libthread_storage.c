/* Once this is preloaded, pthreads takes its storage from every thread's stack. */
__attribute__((visibility("default"))) __thread char thread_storage[400 << 10];
