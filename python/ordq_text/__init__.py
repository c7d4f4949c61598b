"""The commands `ordq fine-tune` and `ordq prepare-amazon`. They need no compiled part of ordq."""
