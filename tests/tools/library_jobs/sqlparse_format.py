"""Parses and indents SQL with sqlparse."""

import sqlparse

QUERY = (
    "select a.id, count(*) as n{0}, case when b.size > {0} then 'big' else 'small' end "
    "from account a join basket b on a.id = b.owner where a.zone in (select id from zone "
    "where name like 'z{0}%') group by a.id order by n{0} desc"
)
print(sum(len(sqlparse.format(QUERY.format(n), reindent=True)) for n in range(150)))
