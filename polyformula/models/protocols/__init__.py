"""What a model can do. A verb asks for the protocol that it needs, and never for a class.

    Model               a call, its variables and a summary
    Fitted              also fitted values, residuals and predictions
    Parametric          also coefficients, with a covariance
    LinearPredictor     also a design, in whose columns the link of the mean is linear
    Factorised          also a least-squares factorisation of that design
    Likelihood          a Fitted with a log-likelihood

As with `collections.abc`, a model inherits those that it meets, writes their few abstract members,
and gets the rest. Each file ends with the annotation by which a verb asks for its protocol.
"""
