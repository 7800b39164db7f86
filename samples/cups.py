"""Makes up `cups.csv` for the assignment `evidence`. No such cups or camera exist.

python -m samples.cups > solutions/evidence/cups.csv
"""

import numpy as np
from scipy.special import expit

# Each shift's number of cups, the centre of its log-odds, and how far the camera's are too low.
_SHIFTS = {"day": (400, -0.8, 0.0), "night": (400, -2.2, 1.6)}


def main() -> None:
    rng = np.random.default_rng(1)
    print("shift,colour,cracked,probability")
    for shift, (cups, centre, fault) in _SHIFTS.items():
        for log_odds in rng.normal(centre, 2.2, cups):
            colour = rng.choice(["blue", "green", "white"])
            cracked = rng.random() < expit(log_odds)
            said = (int(1000 * expit(log_odds - fault)) + 0.5) / 1000  # never on a bin's edge
            print(f"{shift},{colour},{cracked:d},{said:.4f}")


if __name__ == "__main__":
    main()
