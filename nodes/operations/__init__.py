"""The operations that the policy chooses among."""
