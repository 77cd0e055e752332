from array import array
from typing import final

@final
class Matrix:
    size: int
    start: int
    has_empty_rows: bool
    @staticmethod
    def of_array(given: object, start: object, cost: object, enough: int) -> Matrix | None: ...
    @staticmethod
    def of_model(model: object) -> Matrix | None: ...
    def costs(self) -> array[float] | None: ...
    def moves(self) -> tuple[array[int], array[int], array[float]]: ...
