from decimal import ROUND_HALF_UP, Decimal

TAX = Decimal("0.2")


def round_price(amount: Decimal) -> Decimal:
    """To whole cents."""
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Till:
    def __init__(self) -> None:
        self.prices: list[Decimal] = []

    def ring(self, price: str) -> None:
        self.prices.append(Decimal(price))

    def total(self) -> Decimal:
        """What the customer pays, with tax."""
        if not self.prices:
            raise ValueError("there is nothing to pay for yet")
        return round_price(sum(self.prices, Decimal()) * (1 + TAX))
