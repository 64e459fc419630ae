"""Serves requests on asyncio, each of which fans out to several tasks"""

import asyncio
import json

REQUESTS = 2000
CLIENTS = 400


async def fetch(table: str, key: int, pool: asyncio.Semaphore) -> dict[str, object]:
    async with pool:
        await asyncio.sleep(0)
        return {"table": table, "key": key, "values": [key * step % 977 for step in range(8)]}


async def respond(request: str, pool: asyncio.Semaphore) -> str:
    query = json.loads(request)
    parts = await asyncio.gather(*(fetch(table, query["user"], pool) for table in query["tables"]))
    return json.dumps({"user": query["user"], "parts": parts})


async def serve(queue: asyncio.Queue[str], pool: asyncio.Semaphore) -> int:
    sent = 0
    while not queue.empty():
        sent += len(await respond(queue.get_nowait(), pool))
    return sent


async def main() -> None:
    queue: asyncio.Queue[str] = asyncio.Queue()
    tables = ["profile", "orders", "basket", "offers", "messages"]
    for user in range(REQUESTS):
        queue.put_nowait(json.dumps({"user": user * 7919, "tables": tables[: 2 + user % 4]}))
    pool = asyncio.Semaphore(1000)
    async with asyncio.TaskGroup() as group:
        servers = [group.create_task(serve(queue, pool)) for _ in range(CLIENTS)]
    print(sum(server.result() for server in servers))


if __name__ == "__main__":
    asyncio.run(main())
