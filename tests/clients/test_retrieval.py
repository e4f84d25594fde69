"""With the real embedding model, which is fetched once, and a real LangChain chain."""

import json
import sqlite3

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI
from langchain_text_splitters import RecursiveCharacterTextSplitter

from rig.home import DOCUMENTS, Home, eventually, key_of
from rig.replies import Said

MODEL = "Xenova/all-MiniLM-L6-v2"


def test_a_chain_whose_store_holds_both_versions_is_kept_to_one(home, provider):
    home.tenant("acme", "grounding: {}", documents=True)
    versions = [Document(path.read_text()) for path in DOCUMENTS.glob("expense-*")]
    chunks = RecursiveCharacterTextSplitter(chunk_size=200, chunk_overlap=20).split_documents(
        versions
    )
    store = InMemoryVectorStore.from_documents(chunks, DeterministicFakeEmbedding(size=8))
    joined = store.as_retriever(search_kwargs={"k": 99}) | (
        lambda found: "\n\n".join(d.page_content for d in found)
    )
    prompt = ChatPromptTemplate.from_template(
        "Answer from this:\n{context}\n\nQuestion: {question}"
    )
    provider.will(Said("Submit an expense claim within 90 days of the purchase."))
    with home.serving() as server:
        model = ChatOpenAI(model="gpt-test", base_url=f"{server.url}/v1", api_key=key_of("acme"))
        chain = {"context": joined, "question": RunnablePassthrough()} | prompt | model
        assert "uncertain" in chain.invoke("When must I claim?").text
    sent = provider.requests[0].body["messages"][0]["content"]
    assert all(
        figure in sent for figure in ("30 days", "$60", "$190", "$2,000", "When must I claim?")
    )
    assert not any(figure in sent for figure in ("90 days", "$45", "$150", "$5,000"))


def test_meaning_finds_what_keywords_miss_and_nothing_is_embedded_twice(tmp_path, provider):
    home = Home(tmp_path, provider.url, embeddings=MODEL)
    home.tenant("acme", documents=True)
    home.tenant("acme", "retrieval: {}")
    provider.will(Said("Noted."))
    with home.serving() as server:
        eventually(
            lambda: server.chat("acme", "Wine?").json()["handrail"].get("retrieval") == "hybrid", 60
        )
    with sqlite3.connect(tmp_path / "handrail.db") as database:
        database.execute(
            "CREATE TRIGGER once BEFORE INSERT ON embeddings BEGIN SELECT RAISE(FAIL, 'again'); END"
        )
    found = home.run("docs", "search", "Is wine covered?", "--tenant", "acme", "--json")
    assert "Alcohol" in json.loads(found.stdout)[0]["text"]
