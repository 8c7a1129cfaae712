"""What a model can do. A verb asks for the protocol that it needs, and never for a class.

    Model               a call, its variables and a summary
    Fitted              also fitted values, residuals and predictions
    Parametric          also coefficients, and their `Uncertainty`, which is all that inference asks
    WithScores          a Parametric with a score for each row, and so with robust errors
    LinearPredictor     a Parametric with a design, in whose columns the link of the mean is linear
    Likelihood          a Fitted with a log-likelihood
    Factorised          all of these, with a least-squares factorisation of the design
    LeastSquares        a Factorised that is judged by sums of squares
    Scored              a Factorised that is judged by its deviance

As with `collections.abc`, a model inherits those that it meets, writes their few abstract members,
and gets the rest. Each file ends with the annotation by which a verb asks for its protocol.
"""
