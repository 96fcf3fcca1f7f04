"""Write reports/index.html: the dataset, and whatever has been trained and scored on it."""

from vectorark.report.page import write_report
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        print(write_report())
