// SPDX-License-Identifier: GPL-2.0-only
/* Makes 1,000 arrays of 4,000 bytes with new, and deletes three in four of them. */
__attribute__((noipa, optimize("no-optimize-sibling-calls"))) static int *make_array()
{
	return new int[1000];
}

int main()
{
	for (int i = 0; i < 1000; i++) {
		int *array = make_array();

		if (i % 4)
			delete[] array;
	}
	return 0;
}
