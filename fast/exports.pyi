API: object
MEAN_OF_A_ROW: int
