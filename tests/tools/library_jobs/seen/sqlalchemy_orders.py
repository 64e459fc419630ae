"""Stores and loads related objects through SQLAlchemy's ORM."""

from sqlalchemy import ForeignKey, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship


class Base(DeclarativeBase):
    pass


class Line(Base):
    __tablename__ = "line"
    id: Mapped[int] = mapped_column(primary_key=True)
    basket: Mapped[int] = mapped_column(ForeignKey("basket.id"))
    cents: Mapped[int]


class Basket(Base):
    __tablename__ = "basket"
    id: Mapped[int] = mapped_column(primary_key=True)
    lines: Mapped[list[Line]] = relationship()


engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add_all(Basket(lines=[Line(cents=n * k) for k in range(5)]) for n in range(800))
    session.commit()
    print(sum(line.cents for basket in session.scalars(select(Basket)) for line in basket.lines))
