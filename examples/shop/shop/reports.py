from shop.till import Till, round_price


def receipt(till: Till) -> str:
    lines = [str(round_price(price)) for price in till.prices]
    return "\n".join([*lines, f"to pay: {till.total()}"])


def takings(closed):
    return sum(day.total() for day in closed)


def _banner() -> str:
    return "*" * 20
