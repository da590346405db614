// SPDX-License-Identifier: GPL-2.0
// classes ROUNDS: works the C and C++ libraries from functions with mangled names.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "spin.h"

namespace shop
{
template <typename Item> struct Shelf {
	std::map<Item, int> stock;

	APART void count(const std::vector<Item> &items, int times)
	{
		for (const Item &item : items)
			stock[item] += times;
		SPIN(5000);
	}
};
}

int main(int argc, char **argv)
{
	shop::Shelf<std::string> shelf;

	for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
		std::vector<std::string> words;
		std::stringstream stream;
		char text[64];

		snprintf(text, sizeof(text), "%f %x", round / 7.0, round);
		stream << text << ' ' << strtod(text, nullptr) << " number " << round % 97;
		for (std::string word; stream >> word;)
			words.push_back(word);
		shelf.count(words, round);
	}
	return shelf.stock.empty();
}
