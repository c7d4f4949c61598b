// Binds two functions to their older symbol versions, through the linker's --wrap. They alone would
// make the wheel need glibc 2.35 and GCC 12's libstdc++, which RHEL 9 and its kin lack.

// The newer one only leaves out SVID's error handling.
double older_hypot(double x, double y);
__asm__(".symver older_hypot, hypot@GLIBC_2.2.5");
double __wrap_hypot(double x, double y) { return older_hypot(x, y); }

// std::condition_variable::wait. The newer one only allows pthread_cancel, which ordq never calls.
void older_wait(void* condition, void* lock);
__asm__(
    ".symver older_wait, _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE@GLIBCXX_3.4.11");
void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(void* condition, void* lock) {
  older_wait(condition, lock);
}
