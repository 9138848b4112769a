from shop.reports import receipt
from shop.till import Till


def test_a_receipt_adds_tax():
    till = Till()
    till.ring("10")
    assert receipt(till) == "10.00\nto pay: 12.00"
