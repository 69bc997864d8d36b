"""What was said in a person's direct chats."""

from datetime import datetime

from sqlalchemy import JSON, Index
from sqlmodel import Field

from core.store.rows import FRESH_IDS, Row, owner


class Turn(Row, table=True):
    """One message, theirs or hers. Commands and notices are not turns."""

    __table_args__ = (Index(None, "person_id", "id"), FRESH_IDS)

    person_id: int = owner(index=False)
    at: datetime
    hers: bool
    text: str
    keywords: str = ""  # extra words to find it by, which the model supplies
    kind: str = "reply"
    topics: list[str] = Field(default_factory=list, sa_type=JSON)
    question_id: int | None = None  # the question that it asks, or that it replies to
    quote: str | None = None  # the message that it natively replies to
