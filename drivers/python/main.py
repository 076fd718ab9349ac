"""Hosts the recipe that its argument names, as in: python3 main.py kazoo-lock"""

import sys

from protocol import Driver


def main() -> None:
    name = sys.argv[1] if len(sys.argv) == 2 else ""
    # Only the recipe's own library has to be installed.
    if name.startswith("kazoo-"):
        from kazoo_recipes import RECIPES
    elif name.startswith("redis-"):
        from redis_recipes import RECIPES
    else:
        sys.exit("usage: main.py RECIPE, such as kazoo-lock or redis-py")
    if name not in RECIPES:
        sys.exit(f"unknown recipe {name}; try {', '.join(RECIPES)}")
    Driver(name, RECIPES[name]).serve()


if __name__ == "__main__":
    main()
