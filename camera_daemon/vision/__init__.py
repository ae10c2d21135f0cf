"""Everything that touches pixels. The only importer of the C++ core."""
