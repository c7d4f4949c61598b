/* Stands in for OpenBLAS's number of threads, and remembers the lowest that it was given. */

static int threads = 3;
int fewest_threads = 3;

int openblas_get_num_threads(void) { return threads; }

void openblas_set_num_threads(int count) {
  threads = count;
  if (count < fewest_threads) fewest_threads = count;
}
