"""Parses an XML catalogue into a DOM, edits it and writes it out"""

import binascii
import random
from collections import Counter
from xml.dom import minidom

SHELVES = "history poetry science travel cooking".split()
WORDS = "river night garden letter winter stone harbour glass engine field".split()


def write_catalogue(chance: random.Random) -> str:
    books = (
        f'<book id="b{number}" shelf="{chance.choice(SHELVES)}">'
        f"<title>{' '.join(chance.sample(WORDS, 3))}</title>"
        f'<price currency="EUR">{chance.randrange(300, 9000)}</price>'
        f"<blurb>{' '.join(chance.choices(WORDS, k=chance.randrange(5, 40)))} &amp; more</blurb>"
        "</book>"
        for number in range(3000)
    )
    return f"<catalogue>{''.join(books)}</catalogue>"


def text_of(element: minidom.Element) -> str:
    return "".join(node.data for node in element.childNodes if isinstance(node, minidom.Text))


def main() -> None:
    document = minidom.parseString(write_catalogue(random.Random(2)))
    worth: Counter[str] = Counter()
    for book in document.getElementsByTagName("book"):
        price = int(text_of(book.getElementsByTagName("price")[0]))
        worth[book.getAttribute("shelf")] += price
        if price > 6000:
            offer = document.createElement("offer")
            offer.appendChild(document.createTextNode(str(price * 4 // 5)))
            book.appendChild(offer)
        else:
            book.removeChild(book.getElementsByTagName("blurb")[0]).unlink()
    print(sorted(worth.items()), binascii.crc32(document.toxml().encode()))


if __name__ == "__main__":
    main()
