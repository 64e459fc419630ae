"""Reads settings in TOML, composes mail, parses it back and logs it"""

import email
import email.policy
import io
import logging
import random
import string
import tomllib
from email.message import EmailMessage

NAMES = "Ada Bruno Chloé Dmitri Esi Farid Grete Hana".split()
LETTER = string.Template("Dear $name,\n\nYour plan ends in $days days. It covers $topics.\n")


def write_settings(chance: random.Random) -> str:
    return "".join(
        f'[[member]]\nname = "{chance.choice(NAMES)}"\naddress = "m{number}@example.org"\n'
        f'days = {chance.randrange(200)}\ntopics = ["news", "offer {chance.randrange(50)}"]\n'
        for number in range(1200)
    )


def compose(name: str, address: str, days: int, topics: list[str]) -> bytes:
    message = EmailMessage()
    message["From"] = "Members' desk <desk@example.org>"
    message["To"] = f"{name} <{address}>"
    message["Subject"] = f"{name}, {days} days are left"
    message.set_content(LETTER.substitute(name=name, days=days, topics=" and ".join(topics)))
    return message.as_bytes()


def main() -> None:
    journal = io.StringIO()
    logging.basicConfig(stream=journal, level=logging.INFO, format="%(levelname)s %(message)s")
    members = tomllib.loads(write_settings(random.Random(6)))["member"]
    outbox = []
    for member in members:
        logging.info("%s has %d days left", member["address"], member["days"])
        if member["days"] < 16:
            outbox.append(compose(**member))
    for sent in outbox:
        message = email.message_from_bytes(sent, policy=email.policy.default)
        logging.warning("sent %r to %s", str(message["Subject"]), message["To"])
    print(len(outbox), len(journal.getvalue()))


if __name__ == "__main__":
    main()
