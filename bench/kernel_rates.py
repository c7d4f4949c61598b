"""Prints the hottest kernels' shares of this core's peak; kernel_rates.cpp measures them."""

from harness import BUILD, output_of

if __name__ == "__main__":
    print(output_of([BUILD / "bench_kernel_rates"]), end="")
