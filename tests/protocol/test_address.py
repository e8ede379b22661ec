import pytest

from touchline_protocol.address import Address


@pytest.mark.parametrize(
    ("text", "written"),
    [("0", "127.0.0.1:0"), ("localhost:65535", "localhost:65535"), ("[::1]:70", "[::1]:70")],
)
def test_an_address(text, written):
    assert str(Address.parse(text)) == written


@pytest.mark.parametrize("text", ["", "host", "65536", "-1", "a..b:1", "a b:1", "::1:70"])
def test_not_an_address(text):
    with pytest.raises(ValueError, match=r"is not \[HOST:\]PORT"):
        Address.parse(text)
