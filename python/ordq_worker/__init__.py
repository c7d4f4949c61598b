"""What runs in the Python processes that ordq starts. The program carries these files within it."""
