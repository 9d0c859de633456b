// SPDX-License-Identifier: GPL-2.0-only
// main > a virtual call > a template > hot
#include "work.h"

namespace shapes {

template <typename T> KEEP void hot(T rounds)
{
	spin(rounds);
}

struct Shape {
	virtual void draw() = 0;
};

struct Circle : Shape {
	KEEP void draw() override
	{
		hot<long>(100000);
		STAY();
	}
};

}

int main()
{
	shapes::Circle circle;
	shapes::Shape *volatile shape = &circle;

	REPEAT()
		shape->draw();
}
