"""Terms, imputation and solvers: the only place where anything is learned."""
