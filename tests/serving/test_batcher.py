"""Requests that share a batch, and those that must not."""

import asyncio
from threading import Event

from nerclust import Document
from nerclust.serving.batcher import Batcher


def test_one_requests_fault_is_no_others():
    batcher = Batcher(lambda documents: [1 / len(document.text) for document in documents])

    async def all_three():
        calls = (batcher([Document(text)]) for text in ("ab", "", "abcd"))
        return await asyncio.gather(*calls, return_exceptions=True)

    first, second, third = asyncio.run(all_three())
    assert (first, type(second), third) == ([0.5], ZeroDivisionError, [0.25])


def test_a_small_request_does_not_wait_for_a_large_one():
    begun, answered = Event(), Event()

    def work(documents):
        if len(documents[0].text) > 100:
            begun.set()
            assert answered.wait(60)
        return [len(document.text) for document in documents]

    async def both():
        batcher = Batcher(work)
        large = asyncio.create_task(
            batcher([Document("a" * 150_000), *[Document("b" * 999)] * 400])
        )
        await asyncio.to_thread(begun.wait)
        small = await batcher([Document("Ulm")])
        answered.set()
        return small, await large

    assert asyncio.run(both()) == ([3], [150_000, *[999] * 400])
